import { createKernel, PassTester } from '@fenceline/testing';
import { simplifyControlFlow } from '../src/index.ts';

const tester = new PassTester(simplifyControlFlow);
const createBody = (body) =>
  createKernel(
    `%x: u32 = Load %localIndex\n%c: bool = IEqual %x u32(0)\n%p: ptr<Workgroup,u32> = AccessChain %tile %x\n${body}`,
    {
      declarations: '%option: bool = SpecConstantTrue',
    },
  );
const createIf = (condition, thenBody, elseBody, name = 'if') =>
  `SelectionMerge %${name}Merge None\nBranchConditional ${condition} %${name}Then %${name}Else
   %${name}Then:\n${thenBody}\nBranch %${name}Merge\n%${name}Else:\n${elseBody}\nBranch %${name}Merge\n%${name}Merge:`;
const PHI = '%r: u32 = Phi u32(1) %ifThen u32(2) %ifElse\nStore %p %r';
const createSwitch = (selector) =>
  `SelectionMerge %merge None\nSwitch ${selector} %default 1 %one 2 %two\n%default:\nStore %p u32(0)\nBranch %merge
   %one:\nStore %p u32(1)\nBranch %two\n%two:\nStore %p u32(2)\nBranch %merge\n%merge:`;

test.each([
  [
    'a constant if',
    `${createIf('false', 'Store %p u32(8)', 'Store %p u32(9)')}\n${PHI}`,
    'Store %p u32(9)\nStore %p u32(2)',
  ],
  ['a constant switch that falls through', createSwitch('u32(1)'), 'Store %p u32(1)\nStore %p u32(2)'],
  ['a constant switch without its case', createSwitch('u32(7)'), 'Store %p u32(0)'],
  ['an if that only selects', `${createIf('%c', '', '')}\n${PHI}`, '%r: u32 = Select %c u32(1) u32(2)\nStore %p %r'],
  [
    'nested ifs without effects',
    createIf('%c', `%d: bool = LogicalNot %c\n${createIf('%d', '', '', 'inner')}`, ''),
    '',
  ],
  [
    'a loop that is never entered',
    `Branch %header\n%header:\nLoopMerge %exit %body None\nBranchConditional false %body %exit
     %body:\nStore %p %x\nBranch %header\n%exit:`,
    'Branch %header\n%header:\nLoopMerge %exit %body None\nBranch %exit\n%body:\nBranch %header\n%exit:',
  ],
])('simplifies %s', (_name, before, after) => {
  tester.expectChange(createBody(before), createBody(after));
});

test.each([
  ['an if on a specialisation constant', createIf('%option', 'Store %p %x', '')],
  ['an if with a barrier', createIf('%c', 'barrier execution=workgroup', '')],
  [
    'a back edge that is never taken',
    'Branch %loop\n%loop:\nLoopMerge %exit %loop None\nBranchConditional false %loop %exit\n%exit:',
  ],
  [
    'a switch that an inner break needs',
    `SelectionMerge %merge None\nSwitch u32(0) %body\n%body:\nBranchConditional %c %merge %rest
     %rest:\nStore %p %x\nBranch %merge\n%merge:`,
  ],
])('keeps %s', (_name, body) => {
  tester.expectNoChange(createBody(body));
});
