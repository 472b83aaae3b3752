#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint v[]; };

void main() {
    int field = int(v[8]) << 20 >> 20;
    v[gl_LocalInvocationIndex] = min(uint(field), 0xfffffff0u);
}
