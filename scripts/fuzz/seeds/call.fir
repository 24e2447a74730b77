fenceline-ir 1
Capability Shader
MemoryModel Logical GLSL450
EntryPoint GLCompute %main "main"
ExecutionMode %main LocalSize 2 1 1
%count: ptr<Workgroup,u32> = Variable Workgroup
function %add: u32 {
  %step: u32 = FunctionParameter
%body:
  %old: u32 = AtomicIAdd %count u32(2) u32(0) %step
  ReturnValue %old
}
function %main: void {
%entry:
  %local: ptr<Function,u32> = Variable Function
  %value: u32 = FunctionCall %add u32(1)
  SelectionMerge %exit None
  Switch %value %exit 1 %case
%case:
  Store %local %value
  Branch %exit
%exit:
  barrier execution=workgroup
  Return
}
