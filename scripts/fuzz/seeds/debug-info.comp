#version 450
layout(local_size_x = 2) in;
shared uint value;
void main() { uint copy = value; barrier(); value = copy; }
