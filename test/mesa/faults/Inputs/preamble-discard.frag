#version 450
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_terminate_invocation : require
layout(buffer_reference) readonly restrict buffer Table { vec4 first; };
layout(push_constant) uniform Push { Table table; uint size; };
layout(location = 0) in vec4 shade;
layout(location = 0) out vec4 colour;

void main() {
    if (size == 0u)
        terminateInvocation;
    colour = sqrt(table.first) * shade;
}
