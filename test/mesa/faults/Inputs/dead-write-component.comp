#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };

shared ivec4 s[8];
void main() {
    uint me = gl_LocalInvocationIndex;
    s[me] = ivec4(0);
    barrier();
    s[me][v[8] & 3] = 5;
    s[me].x = 1;
    s[me].y = 2;
    barrier();
    v[me] = s[me ^ 1u].w;
}
