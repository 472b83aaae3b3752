#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
    int sum = 0;
    for (uint i = 0xfffffffcu; i > 29u; i++)
        sum += v[i & 7u];
    v[8u + gl_LocalInvocationIndex] = sum;
}
