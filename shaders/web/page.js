const element = (id) => document.getElementById(id);
let network = null;

function loadNetwork() {
  const bytes = Uint8Array.from(atob(element("weights").text), (byte) => byte.charCodeAt(0));
  const weights = new Float32Array(bytes.buffer, 0, Math.floor(bytes.length / 4));
  return new Network(JSON.parse(element("manifest").text), element("shaders").text, weights);
}

function context(id, { width, height }) {
  return Object.assign(element(id), { width, height }).getContext("2d", { willReadFrequently: true });
}

async function show(file) {
  if (!file) return;
  element("pictures").hidden = true;
  element("status").textContent = "Working…";
  try {
    const picture = await createImageBitmap(file).catch(() => {
      throw new Error(`This browser cannot read ${file.name} as a picture.`);
    });
    const before = context("before", picture);
    before.fillStyle = "white"; // What is transparent counts as paper.
    before.fillRect(0, 0, picture.width, picture.height);
    before.drawImage(picture, 0, 0);
    network ??= loadNetwork();
    const start = performance.now();
    const result = network.run(before.getImageData(0, 0, picture.width, picture.height));
    const milliseconds = Math.round(performance.now() - start);
    context("after", result).putImageData(result, 0, 0);
    element("save").href = element("after").toDataURL();
    element("pictures").hidden = false;
    element("status").textContent =
      `From ${picture.width} × ${picture.height} to ${result.width} × ${result.height} in ${milliseconds} ms.`;
  } catch (error) {
    network = null; // Its context may be lost, or hold further errors.
    element("status").textContent = error.message;
  }
}

element("chooser").addEventListener("change", (event) => show(event.target.files[0]));
document.addEventListener("paste", (event) => show(event.clipboardData.files[0]));
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  show(event.dataTransfer.files[0]);
});
