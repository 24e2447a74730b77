fenceline-ir 1
module spirv=1.3
Capability Shader
%glsl = ExtInstImport "GLSL.std.450"
MemoryModel Logical GLSL450
EntryPoint GLCompute %main "main"
ExecutionMode %main LocalSize 2 1 1
Decorate %Data Block
MemberDecorate %Data 0 Offset 0
Decorate %data Binding 0
Decorate %size SpecId 0
%size: u32 = SpecConstant 2
%twice: u32 = SpecConstantOp IAdd %size %size
%Data = TypeStruct vec2<f32>
%data: ptr<StorageBuffer,%Data> = Variable StorageBuffer
function %main: void {
%entry:
  %member: ptr<StorageBuffer,vec2<f32>> = AccessChain %data u32(0)
  %pair: vec2<f32> = Load %member
  %x: f32 = CompositeExtract %pair 1
  %y: f32 = ExtInst %glsl FMax %x f32(0.5)
  %z: vec2<f32> = CompositeConstruct %x %y
  %w: vec2<f32> = VectorShuffle %z %pair 0 3
  Store %member %w
  Return
}
