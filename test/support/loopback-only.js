// Refuses every host but loopback, for fetch, http and database clients alike. Guarding the socket leaves real
// loopback traffic untouched, and nock's fakes open no socket. Plain JavaScript, so that `node --import` can load it.
import { Socket } from "node:net";

const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|::1)$/;
const connect = Reflect.get(Socket.prototype, "connect");

Socket.prototype.connect = function (...args) {
  const [first, second] = args.flat();
  const { host, path } = typeof first === "object" ? first : { host: typeof second === "string" ? second : undefined };
  if (path || !host || LOOPBACK.test(host)) return connect.apply(this, args);
  // As a socket that is still connecting, it holds back writes, which would fail with an error of their own.
  this.connecting = true;
  setImmediate(() => this.destroy(new Error(`Tests may reach only loopback, not ${host}`)));
  return this;
};
