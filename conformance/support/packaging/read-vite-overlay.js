// Starts Vite's development server for the working directory on the loopback interface, imports a module as a browser
// would, and prints the response and what the server sends to its error overlay.
// Usage: node --experimental-websocket read-vite-overlay.js VITE_MODULE URL_PATH
import { once } from 'node:events';
import { pathToFileURL } from 'node:url';

const [vitePath, urlPath] = process.argv.slice(2);
const { createServer } = await import(pathToFileURL(vitePath).href);
const server = await createServer({ logLevel: 'silent', server: { host: '127.0.0.1', port: 0 } });
await server.listen();
const host = `127.0.0.1:${server.httpServer.address().port}`;
const socket = new WebSocket(`ws://${host}/?token=${server.config.webSocketToken}`, 'vite-hmr');
await once(socket, 'message');
const nextMessage = once(socket, 'message');
const response = await fetch(`http://${host}${urlPath}`);
const overlay = response.ok ? undefined : JSON.parse((await nextMessage)[0].data);
console.log(JSON.stringify({ status: response.status, body: await response.text(), overlay }));
socket.close();
await server.close();
