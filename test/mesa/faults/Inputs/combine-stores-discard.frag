#version 450
layout(binding = 0) buffer Data { uvec2 v[]; };
layout(location = 0) flat in uint index;

void main() {
    v[index].x = 1u;
    if (gl_FragCoord.x < 4.0)
        discard;
    v[index].y = 2u;
}
