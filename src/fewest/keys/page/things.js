// The names and pictures of things and states.
const pictureNumbers = new Map(data.pictures.map(([test, what], number) => [JSON.stringify([test, what]), number]));
const writeName = (name) => (data.italics ? make("i", "", name) : name);
const writeNames = (names) => names.flatMap((name, at) => [at ? ", " : "", writeName(name)]);

function drawPicture(number) {
  const [, what, jpeg] = data.pictures[number];
  return Object.assign(make("img"), { src: `data:image/jpeg;base64,${jpeg}`, alt: what, title: what, loading: "lazy" });
}

// The test is "" for a thing.
function findPicture(test, what) {
  const number = pictureNumbers.get(JSON.stringify([test, what]));
  return number === undefined ? "" : drawPicture(number);
}
