// An invocation owns one row of the table.

layout(local_size_x = GROUP) in;

void main() { run_row(int(gl_GlobalInvocationID.x)); }
