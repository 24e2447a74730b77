// Starts Vite's development server for the working directory on the loopback interface, imports a module as a browser
// would, and replaces its file. Prints what the server sends after each step, and the module's new text.
// Usage: node --experimental-websocket read-vite-overlay.js VITE_MODULE URL_PATH FILE NEW_TEXT
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';

const [vitePath, urlPath, filePath, newText] = process.argv.slice(2);
const { createServer } = await import(pathToFileURL(vitePath).href);
const server = await createServer({ logLevel: 'silent', server: { host: '127.0.0.1', port: 0 } });
await server.listen();
const host = `127.0.0.1:${server.httpServer.address().port}`;
const socket = new WebSocket(`ws://${host}/?token=${server.config.webSocketToken}`, 'vite-hmr');
await once(socket, 'message');

async function readMessageAfter(action) {
  const [[{ data }]] = await Promise.all([once(socket, 'message'), action()]);
  return JSON.parse(data);
}

const importModule = async () => (await fetch(`http://${host}${urlPath}`)).text();
const overlay = await readMessageAfter(importModule);
const update = await readMessageAfter(() => writeFileSync(filePath, newText));
console.log(JSON.stringify({ overlay, update, body: await importModule() }));
socket.close();
await server.close();
