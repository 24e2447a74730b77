#!/usr/bin/env node
const args = process.argv.slice(2);
require('./load-bundle.js').loadBundle(args).runMain(args);
