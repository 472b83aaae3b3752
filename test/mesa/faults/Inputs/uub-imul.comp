#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint v[]; };

void main() {
    v[gl_LocalInvocationIndex] = min(v[8] * 0x9e3779b1u, 0xc0000000u);
}
