#!/usr/bin/env node
require('./load-bundle.js').loadBundle().runMain(process.argv.slice(2));
