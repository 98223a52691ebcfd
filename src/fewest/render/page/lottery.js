// Draws the page's strategy from a lottery. The address starts with the seed, so a link keeps the draw.
const MODULUS = 2 ** 31 - 1;
const SHUFFLES = 500; // for each symmetry
const readSeed = () => location.hash.match(/^#(\d{1,9})(?:\/|$)/)?.[1];
const makeSeed = () => String(Math.floor(Math.random() * 1e9));
data.seed = readSeed() ?? makeSeed();

// Lehmer's generator.
let luck = Number(data.seed) + 1;
const random = () => (luck = (luck * 48271) % MODULUS) / MODULUS;
const randomBelow = (count) => Math.floor(random() * count);

// A random member of the group, by product replacement. Symmetries move guesses, and then answers.
function drawRelabelling() {
  const moves = data.symmetries.map((both) => new Map(both.flatMap((pairs, kind) => pairs.map((pair) => pair.map((label) => kind + label)))));
  const points = [...new Set(moves.flatMap((moved) => [...moved.keys()]))];
  const numbers = new Map(points.map((point, number) => [point, number]));
  const compose = (first, second) => first.map((image) => second[image]);
  let element = Int32Array.from(points.keys());
  const slots = [...moves.map((moved) => Int32Array.from(points, (point) => numbers.get(moved.get(point) ?? point))), ...Array(10).fill(element)];
  for (let step = 0; step < SHUFFLES * moves.length; step++) {
    const one = randomBelow(slots.length);
    slots[one] = compose(slots[one], slots[(one + 1 + randomBelow(slots.length - 1)) % slots.length]);
    element = compose(element, slots[randomBelow(slots.length)]);
  }
  return (kind, label) => points[element[numbers.get(kind + label)]]?.slice(1) ?? label;
}

function drawTicket() {
  for (let step = 0; step < 5; step++) random(); // so that a small seed is as good as any
  let left = random();
  const [, ticket] = data.tickets.find(([chance]) => (left -= chance) < 0) ?? data.tickets[0];
  const relabel = drawRelabelling();
  return ticket.map(([count, label, rest]) => [count, relabel(rest === 0 ? 1 : 0, label), rest]);
}

data.nodes = drawTicket();
byId("draw").onclick = () => (location.hash = makeSeed());
addEventListener("hashchange", () => (readSeed() ?? data.seed) === data.seed || location.reload());
