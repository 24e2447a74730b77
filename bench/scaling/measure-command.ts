// Runs one command on one file in a new process, and prints its CPU time, less start-up, and its peak memory.
// Usage: node measure-command.js COMMAND FILE
import { readFileSync } from 'node:fs';
import { COMMANDS } from './commands.ts';

const [commandName, path] = process.argv.slice(2) as [string, string];
const before = process.resourceUsage();
COMMANDS[commandName]!(path.endsWith('.wgsl') ? readFileSync(path, 'utf8') : readFileSync(path));
const after = process.resourceUsage();
const seconds = (after.userCPUTime + after.systemCPUTime - before.userCPUTime - before.systemCPUTime) / 1e6;
console.log(JSON.stringify({ seconds, peakKilobytes: after.maxRSS }));
