fenceline-ir 1
Capability Shader
MemoryModel Logical GLSL450
EntryPoint GLCompute %main "main" %index
ExecutionMode %main LocalSize 4 1 1
Decorate %index BuiltIn LocalInvocationIndex
%index: ptr<Input,u32> = Variable Input
%tile: ptr<Workgroup,array<u32,4>> = Variable Workgroup
function %main: void {
%entry:
  %lane: u32 = Load %index
  Branch %header
%header:
  %i: u32 = Phi u32(0) %entry %next %header
  %element: ptr<Workgroup,u32> = AccessChain %tile %lane
  Store %element %i @ "a.comp" 7 3
  barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared
  %next: u32 = IAdd %i u32(1)
  %more: bool = ULessThan %next u32(3)
  LoopMerge %exit %header None
  BranchConditional %more %header %exit
%exit:
  Return
}
