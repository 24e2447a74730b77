fenceline-ir 1
module spirv=1.3 generator=0x8000b bound=82
Capability Shader
%2 = ExtInstImport "GLSL.std.450"
MemoryModel Logical GLSL450
EntryPoint GLCompute %main.5 "main" %gl_LocalInvocationIndex.11 %gl_GlobalInvocationID.27 %gl_WorkGroupID.75
ExecutionMode %main.5 LocalSize 64 1 1
Source GLSL 450
SourceExtension "GL_GOOGLE_cpp_style_line_directive"
SourceExtension "GL_GOOGLE_include_directive"
Name %main.5 "main"
Name %index.9 "index"
Name %gl_LocalInvocationIndex.11 "gl_LocalInvocationIndex"
Name %partial.17 "partial"
Name %Values.20 "Values"
MemberName %Values.20 0 "values"
Name %22 ""
Name %gl_GlobalInvocationID.27 "gl_GlobalInvocationID"
Name %stride.40 "stride"
Name %Sums.72 "Sums"
MemberName %Sums.72 0 "sums"
Name %74 ""
Name %gl_WorkGroupID.75 "gl_WorkGroupID"
Decorate %gl_LocalInvocationIndex.11 BuiltIn LocalInvocationIndex
Decorate %19 ArrayStride 4
Decorate %Values.20 Block
MemberDecorate %Values.20 0 NonWritable
MemberDecorate %Values.20 0 Offset 0
Decorate %22 NonWritable
Decorate %22 Binding 0
Decorate %22 DescriptorSet 0
Decorate %gl_GlobalInvocationID.27 BuiltIn GlobalInvocationId
Decorate %71 ArrayStride 4
Decorate %Sums.72 Block
MemberDecorate %Sums.72 0 NonReadable
MemberDecorate %Sums.72 0 Offset 0
Decorate %74 NonReadable
Decorate %74 Binding 1
Decorate %74 DescriptorSet 0
Decorate %gl_WorkGroupID.75 BuiltIn WorkgroupId
Decorate %81 BuiltIn WorkgroupSize
%3 = TypeVoid
%4 = TypeFunction void
%7 = TypeInt 32 0
%8 = TypePointer Function u32
%10 = TypePointer Input u32
%gl_LocalInvocationIndex.11: ptr<Input,u32> = Variable Input
%13 = TypeFloat 32
%14: u32 = Constant 64
%15 = TypeArray f32 u32(64)
%16 = TypePointer Workgroup array<f32,64>
%partial.17: ptr<Workgroup,array<f32,64>> = Variable Workgroup
%19 = TypeRuntimeArray f32
%Values.20 = TypeStruct %19
%21 = TypePointer StorageBuffer %Values.20
%22: %21 = Variable StorageBuffer
%23 = TypeInt 32 1
%24: i32 = Constant 0
%25 = TypeVector u32 3
%26 = TypePointer Input vec3<u32>
%gl_GlobalInvocationID.27: ptr<Input,vec3<u32>> = Variable Input
%28: u32 = Constant 0
%31 = TypePointer StorageBuffer f32
%34 = TypePointer Workgroup f32
%36: u32 = Constant 1
%37: u32 = Constant 3400
%38: u32 = Constant 2
%39: u32 = Constant 264
%41: u32 = Constant 32
%48 = TypeBool
%71 = TypeRuntimeArray f32
%Sums.72 = TypeStruct %71
%73 = TypePointer StorageBuffer %Sums.72
%74: %73 = Variable StorageBuffer
%gl_WorkGroupID.75: ptr<Input,vec3<u32>> = Variable Input
%81: vec3<u32> = ConstantComposite u32(64) u32(1) u32(1)

function %main.5: void type=%4 { @ "reduce.comp" 6 11
%6: @ "reduce.comp" 6 11
  %index.9: ptr<Function,u32> = Variable Function @ "reduce.comp" 6 11
  %stride.40: ptr<Function,u32> = Variable Function @ "reduce.comp" 6 11
  %12: u32 = Load %gl_LocalInvocationIndex.11 @ "reduce.comp" 7 0
  Store %index.9 %12 @ "reduce.comp" 7 0
  %18: u32 = Load %index.9 @ "reduce.comp" 8 0
  %29: ptr<Input,u32> = AccessChain %gl_GlobalInvocationID.27 u32(0) @ "reduce.comp" 8 0
  %30: u32 = Load %29 @ "reduce.comp" 8 0
  %32: ptr<StorageBuffer,f32> = AccessChain %22 i32(0) %30 @ "reduce.comp" 8 0
  %33: f32 = Load %32 @ "reduce.comp" 8 0
  %35: ptr<Workgroup,f32> = AccessChain %partial.17 %18 @ "reduce.comp" 8 0
  Store %35 %33 @ "reduce.comp" 8 0
  barrier execution=none memory=device semantics=acquire|release modes=ssbo|global|shared|image from u32(1) u32(3400) @ "reduce.comp" 9 0
  barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared from u32(2) u32(2) u32(264) @ "reduce.comp" 10 0
  Store %stride.40 u32(32) @ "reduce.comp" 11 0
  Branch %42 @ "reduce.comp" 11 0
%42:
  LoopMerge %44 %45 None @ "reduce.comp" 11 0
  Branch %46 @ "reduce.comp" 11 0
%46:
  %47: u32 = Load %stride.40 @ "reduce.comp" 11 0
  %49: bool = UGreaterThan %47 u32(0) @ "reduce.comp" 11 0
  BranchConditional %49 %43 %44 @ "reduce.comp" 11 0
%43:
  %50: u32 = Load %index.9 @ "reduce.comp" 12 0
  %51: u32 = Load %stride.40 @ "reduce.comp" 12 0
  %52: bool = ULessThan %50 %51 @ "reduce.comp" 12 0
  SelectionMerge %54 None @ "reduce.comp" 12 0
  BranchConditional %52 %53 %54 @ "reduce.comp" 12 0
%53:
  %55: u32 = Load %index.9 @ "reduce.comp" 12 0
  %56: u32 = Load %index.9 @ "reduce.comp" 12 0
  %57: u32 = Load %stride.40 @ "reduce.comp" 12 0
  %58: u32 = IAdd %56 %57 @ "reduce.comp" 12 0
  %59: ptr<Workgroup,f32> = AccessChain %partial.17 %58 @ "reduce.comp" 12 0
  %60: f32 = Load %59 @ "reduce.comp" 12 0
  %61: ptr<Workgroup,f32> = AccessChain %partial.17 %55 @ "reduce.comp" 12 0
  %62: f32 = Load %61 @ "reduce.comp" 12 0
  %63: f32 = FAdd %62 %60 @ "reduce.comp" 12 0
  %64: ptr<Workgroup,f32> = AccessChain %partial.17 %55 @ "reduce.comp" 12 0
  Store %64 %63 @ "reduce.comp" 12 0
  Branch %54 @ "reduce.comp" 12 0
%54:
  barrier execution=none memory=device semantics=acquire|release modes=shared from u32(1) u32(264) @ "reduce.comp" 13 0
  barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared from u32(2) u32(2) u32(264) @ "reduce.comp" 14 0
  Branch %45 @ "reduce.comp" 14 0
%45:
  %65: u32 = Load %stride.40 @ "reduce.comp" 11 0
  %66: u32 = UDiv %65 u32(2) @ "reduce.comp" 11 0
  Store %stride.40 %66 @ "reduce.comp" 11 0
  Branch %42 @ "reduce.comp" 11 0
%44:
  barrier execution=workgroup memory=workgroup semantics=acquire|release modes=shared from u32(2) u32(2) u32(264) @ "reduce.comp" 16 0
  %67: u32 = Load %index.9 @ "reduce.comp" 17 0
  %68: bool = IEqual %67 u32(0) @ "reduce.comp" 17 0
  SelectionMerge %70 None @ "reduce.comp" 17 0
  BranchConditional %68 %69 %70 @ "reduce.comp" 17 0
%69:
  %76: ptr<Input,u32> = AccessChain %gl_WorkGroupID.75 u32(0) @ "reduce.comp" 17 0
  %77: u32 = Load %76 @ "reduce.comp" 17 0
  %78: ptr<Workgroup,f32> = AccessChain %partial.17 i32(0) @ "reduce.comp" 17 0
  %79: f32 = Load %78 @ "reduce.comp" 17 0
  %80: ptr<StorageBuffer,f32> = AccessChain %74 i32(0) %77 @ "reduce.comp" 17 0
  Store %80 %79 @ "reduce.comp" 17 0
  Branch %70 @ "reduce.comp" 17 0
%70:
  Return @ "reduce.comp" 18 0
}
