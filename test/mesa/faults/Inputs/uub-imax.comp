#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { int v[]; };

void main() {
    v[gl_LocalInvocationIndex] = max(v[8] & 3, 7) + 1;
}
