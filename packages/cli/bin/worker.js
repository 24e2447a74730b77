// The entry point of a worker thread.
module.exports = require('./load-bundle.js').loadBundle(process.argv.slice(2)).runWorkerTask;
