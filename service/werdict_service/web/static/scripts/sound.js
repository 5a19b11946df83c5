// Playing an utterance, or the seconds around an error, from a folder on this computer or an allowed address.
// No audio goes to the server, and the server fetches none.
const SOUND_FILE = /\.(aac|aiff?|flac|m4a|mp3|mp4|oga|ogg|opus|wav|webm)$/i;
const SECONDS_AROUND = 1.5;
// A browser may copy the files that it remembers, so a larger folder lasts only as long as the page.
const MOST_REMEMBERED_BYTES = 1e9;

let files = new Map();
let stopAt = Infinity;

const chooser = () => document.querySelector("[data-sound-chooser]");
const withoutEnding = (name) => name.replace(SOUND_FILE, "");
// a/b/c.wav is known as c, b/c and a/b/c.
const endingsOf = (path) => withoutEnding(path).split(/[\\/]/).map((_, start, steps) => steps.slice(start).join("/"));

function say(text) {
  chooser().querySelector("[role=status]").textContent = text;
}

function remembered(mode, request) {
  return new Promise((resolve) => {
    const opening = indexedDB.open("werdict-audio");
    opening.onupgradeneeded = () => opening.result.createObjectStore("folder");
    opening.onerror = () => resolve(null);
    opening.onsuccess = () => {
      const transaction = opening.result.transaction("folder", mode);
      const asked = request(transaction.objectStore("folder"));
      transaction.oncomplete = () => resolve(asked.result);
      transaction.onabort = () => resolve(null);
    };
  });
}

function use(entries) {
  files = new Map();
  for (const [path, file] of entries) {
    // A name that two files share stands for neither.
    for (const name of endingsOf(path)) files.set(name, files.has(name) ? null : file);
  }
  if (!chooser()) return;
  chooser().querySelector("[data-forget-sound]").hidden = !entries.length;
  say(entries.length ? `${entries.length.toLocaleString("en")} audio file${entries.length === 1 ? "" : "s"}` : "");
}

async function choose(picked) {
  const entries = [...picked].filter((file) => SOUND_FILE.test(file.name)).map((file) => [file.webkitRelativePath || file.name, file]);
  const fits = entries.reduce((bytes, [, file]) => bytes + file.size, 0) <= MOST_REMEMBERED_BYTES;
  await remembered("readwrite", (store) => store.put(fits ? entries : [], "files"));
  use(entries);
  if (picked.length && !entries.length) say("This folder holds no audio files.");
}

// The address of the sound, and the second of the recording at which that begins.
function find({ id, audio, recording, start }) {
  const named = (name) => name && endingsOf(name).map((ending) => files.get(ending)).find(Boolean);
  const [given, clip, whole] = [audio, id === recording ? null : id, recording].map(named);
  const file = given || clip || whole;
  if (file) return { address: URL.createObjectURL(file), from: file === clip ? (start ?? 0) : 0 };
  audio ??= id;
  const origin = /^https?:/i.test(audio) && URL.parse(audio)?.origin;
  if (!origin) throw new Error(files.size ? `The folder has no single file for ${audio}.` : "Choose the folder that holds the audio.");
  if (!chooser().dataset.origins.split(" ").includes(origin)) throw new Error(`${origin} is not among this server's WERDICT_AUDIO_ORIGINS.`);
  return { address: audio, from: 0 };
}

async function play(element) {
  const sound = JSON.parse(element.closest("[data-sound]").dataset.sound);
  const times = element.dataset.times?.split(" ").map(Number);
  const [start, end] = times ? [times[0] - SECONDS_AROUND, times[1] + SECONDS_AROUND] : [sound.start ?? 0, sound.end ?? Infinity];
  const player = chooser().querySelector("audio");
  try {
    const { address, from } = find(sound);
    URL.revokeObjectURL(player.src);
    Object.assign(player, { src: address, currentTime: Math.max(0, start - from), hidden: false });
    stopAt = end - from;
    await player.play();
  } catch (error) {
    if (error.name === "AbortError") return;
    const text = error.name === "Error" ? error.message : `The browser cannot play the audio of ${sound.id}.`;
    document.dispatchEvent(new CustomEvent("announce", { detail: text }));
  }
}

document.addEventListener("change", ({ target }) => target.closest("[data-sound-chooser]") && choose(target.files));

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-forget-sound]")) choose([]);
  const element = target.closest("[data-play], .slip[data-times]");
  // A click on an error is also how its text is selected, so it is silent until there is something to play.
  if (element && (element.matches("button") || files.size || chooser().dataset.origins)) play(element);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "l" && event.target.matches(".slip") && !event.ctrlKey && !event.metaKey) play(event.target);
  if (event.key === "Escape") chooser()?.querySelector("audio").pause();
});

document.addEventListener("timeupdate", ({ target }) => {
  if (target.currentTime < stopAt) return;
  target.pause();
  // From here, the player's own button plays on.
  stopAt = Infinity;
}, true);

// Whoever signs in next on this browser must not inherit the recordings.
if (!document.querySelector(".account")) remembered("readwrite", (store) => store.clear());
else if (chooser()) use((await remembered("readonly", (store) => store.get("files"))) ?? []);
