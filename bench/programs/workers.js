// Compiled code, garbage collection, worker threads, the thread pool, a child and a signal.
const { execFileSync } = require("child_process");
const { once } = require("events");
const { Worker, isMainThread, parentPort, workerData } = require("worker_threads");
const { promisify } = require("util");
const zlib = require("zlib");

function churn(seed) {
  const seen = new Map();
  for (let i = 0; i < 1e6; i++) {
    seed = (Math.imul(seed, 1103515245) + 12345) >>> 0;
    seen.set(`key ${seed % 50021}`, [seed]);
  }
  return [...seen.values()].reduce((sum, [value]) => sum + value, 0);
}

async function main() {
  const workers = [1, 2].map((seed) => new Worker(__filename, { workerData: seed }));
  console.log(await Promise.all(workers.map((worker) => once(worker, "message"))));
  console.log((await promisify(zlib.gzip)(Buffer.alloc(2e7, "causal"))).length);
  console.log(execFileSync("echo", [String(churn(3))], { encoding: "utf8" }));
  const keepAlive = setTimeout(() => {}, 60000);
  const signalled = once(process, "SIGUSR2");
  process.kill(process.pid, "SIGUSR2");
  console.log(await signalled);
  clearTimeout(keepAlive);
}

if (isMainThread) main();
else parentPort.postMessage(churn(workerData));
