import { createKernel, PassTester } from '@fenceline/testing';
import { createRegister, createRegisterLoad, createRegisterStore, regsToSsa } from '../src/index.ts';

const createLoop = (preheader, header, body) =>
  createKernel(`${preheader}\nBranch %header\n%header:\n${header}\n%c: bool = ULessThan %i u32(4)
    LoopMerge %exit %body None\nBranchConditional %c %body %exit
    %body:\n%next: u32 = IAdd %i u32(1)\n${body}\nBranch %header\n%exit:`);

test('turns a loop counter into a phi', () => {
  new PassTester(regsToSsa).expectChange(
    createLoop('%reg: u32 = decl_reg\nstore_reg %reg u32(0)', '%i: u32 = load_reg %reg', 'store_reg %reg %next'),
    createLoop('', '%i: u32 = Phi u32(0) %entry %next %body', ''),
  );
});

test('promotes the registers that a pass creates', () => {
  const useRegister = {
    name: 'use-register',
    apiVersion: 1,
    run({ module, builder }) {
      const sum = module.functions[0].entryBlock.first;
      const register = createRegister(builder.setCursorBefore(sum), sum.type);
      createRegisterStore(builder, register, module.constants.getUint(5));
      sum.setOperand(0, createRegisterLoad(builder, register));
    },
  };
  new PassTester([useRegister, regsToSsa]).expectChange(
    createKernel('%sum: u32 = IAdd u32(1) u32(2)'),
    createKernel('%sum: u32 = IAdd u32(5) u32(2)'),
  );
});
