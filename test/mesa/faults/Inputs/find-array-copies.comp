#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Data { uint v[]; };

void main() {
    uint a[2], b[2];
    a[v[8] & 1u] = 1u;
    a[~v[8] & 1u] = 2u;
    uint x = a[0], y = a[1];
    if (v[9] != 0u)
        a[v[10] & 1u] = 3u;
    b[0] = x;
    b[1] = y;
    v[gl_LocalInvocationIndex] = b[v[11] & 1u] + 4u * a[v[12] & 1u];
}
