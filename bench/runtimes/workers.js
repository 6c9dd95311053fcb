// The main thread and a worker each do a job. The worker's is shorter, and does not matter.
// It runs its items as truth.py does.
const { Worker, isMainThread, parentPort } = require('worker_threads');
const { once } = require('events');

let halved = '-';
const sized = (line, amount) => (line === halved ? amount / 2 : amount);

function longer(steps, x = 1) {
  while (steps--) x = Math.imul(x, 31) ^ (x >>> 7); // longer
  return x;
}

function shorter(steps, x = 1) {
  while (steps--) x = Math.imul(x, 33) ^ (x >>> 5); // shorter
  return x;
}

async function main() {
  const worker = new Worker(__filename);
  const lines = ['-', ...(process.env.TRUTH_SHRINK?.split(' ') ?? [])];
  const deadline = performance.now() + 1000 * (process.env.TRUTH_SECONDS ?? 10);
  for (let slice = 0; performance.now() < deadline; slice++) {
    halved = lines[slice % lines.length];
    const start = performance.now();
    let items = 0;
    for (; performance.now() < start + 20; items++) {
      worker.postMessage(sized('shorter', 2000000));
      globalThis.sink = longer(sized('longer', 5000000));
      await once(worker, 'message');
    }
    console.log(halved, (performance.now() - start) / items);
  }
  await worker.terminate();
}

if (isMainThread) main();
else parentPort.on('message', (steps) => parentPort.postMessage(shorter(steps)));
