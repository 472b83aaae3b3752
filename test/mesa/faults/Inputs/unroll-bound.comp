#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint v[]; };

void main() {
    uint sum = 0u;
    for (int i = 8; i >= int(gl_LocalInvocationIndex); i--)
        sum += v[16 + i];
    v[gl_LocalInvocationIndex] = sum;
}
