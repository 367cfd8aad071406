// A fragment owns one row of the table. Rows fill a target GROUP wide, line by line.

void main() { run_row(int(gl_FragCoord.y) * GROUP + int(gl_FragCoord.x)); }
