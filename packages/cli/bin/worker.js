// The entry point of a worker thread.
module.exports = require('./load-bundle.js').loadBundle().runWorkerTask;
