#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };

shared ivec4 s[8][2];
void main() {
    uint me = gl_LocalInvocationIndex;
    int i = v[8] & 1;
    s[me][0].x = 1;
    s[me][i] = ivec4(2);
    s[me][0].y = 3;
    barrier();
    v[me] = s[me ^ 1u][0].x;
}
