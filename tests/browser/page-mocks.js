// Mock devices that run in the page before its own scripts, after `installProbe`. Each function is
// serialised, so it cannot refer to anything outside its body.

/** Installs `window.mockMidi`, with an input named "Mock keyboard" and an output named "Synth". */
export function installMockMidi() {
  const createPort = (type, name) => ({ type, name, state: "connected", open: async () => {} });
  const ports = { input: createPort("input", "Mock keyboard"), output: createPort("output", "Synth") };
  const access = { inputs: new Map([["in", ports.input]]), outputs: new Map([["out", ports.output]]) };
  navigator.requestMIDIAccess = async () => access;

  window.mockMidi = {
    /**
     * The messages that the page sent to the output. A scheduled one has its due and send times in stream
     * time.
     */
    sentMessages: [],
    sendInput(bytes, timeStamp = performance.now()) {
      ports.input.onmidimessage({ data: Uint8Array.from(bytes), timeStamp });
    },
    setPortState(type, state) {
      ports[type].state = state;
      access.onstatechange({ port: ports[type], timeStamp: performance.now() });
    },
  };

  ports.output.send = (bytes, dueTimestamp = 0) => {
    const dueSeconds = window.probe.convertTimestampToStreamTime(dueTimestamp);
    const leadSeconds = (dueTimestamp - performance.now()) / 1000;
    window.mockMidi.sentMessages.push({ bytes, dueTimestamp, dueSeconds, leadSeconds });
  };
}

/** Installs `window.keyScheduler`, which dispatches key events at exact beats of the audio stream. */
export function installKeyScheduler() {
  const KEY_CODES = { 60: "KeyA", 63: "KeyE", 65: "KeyF", 67: "KeyG", 70: "KeyU" };
  const NOTE_ON = 0x90;
  const VELOCITY = 90;
  const { probe } = window;
  const keyScheduler = {
    /** The pending `{ beat, pitch, isDown, device }` events, in order of `beat`. */
    queue: [],
    /** The audio context's time at each key press that has been dispatched. */
    pressContextTimes: [],
  };
  window.keyScheduler = keyScheduler;

  function dispatchKeyEvent({ pitch, isDown, device }, timestamp) {
    if (isDown) keyScheduler.pressContextTimes.push(probe.audioContext.currentTime);
    if (device === "midi") {
      // Many keyboards send a release as a note-on with velocity 0.
      window.mockMidi.sendInput([NOTE_ON, pitch, isDown ? VELOCITY : 0], timestamp);
    } else {
      const event = new KeyboardEvent(isDown ? "keydown" : "keyup", {
        code: KEY_CODES[pitch],
        bubbles: true,
      });
      Object.defineProperty(event, "timeStamp", { value: timestamp });
      document.body.dispatchEvent(event);
    }
  }

  probe.clockListeners.push((streamSeconds) => {
    while (keyScheduler.queue.length > 0) {
      const eventSeconds = probe.convertBeatToStreamTime(keyScheduler.queue[0].beat);
      if (eventSeconds > streamSeconds) return;
      const event = keyScheduler.queue.shift();
      probe.dispatchAtStreamTime(eventSeconds, (timestamp) => dispatchKeyEvent(event, timestamp));
    }
  });
}

/**
 * Installs `window.mockMicrophone`. During a jam, it replaces the captured blocks with the result of
 * `generateBlock(firstFrame, frameCount)`, in step with stream time. A real device would keep capturing while
 * the stream is paused.
 */
export function installMockMicrophone() {
  const FRAMES_PER_BLOCK = 256;
  const { probe } = window;
  const mockMicrophone = { generateBlock: (_firstFrame, frameCount) => new Float32Array(frameCount) };
  window.mockMicrophone = mockMicrophone;
  let capturePort;
  let nextFrame = 0;

  window.AudioWorkletNode = class extends AudioWorkletNode {
    constructor(audioContext, processorName, options) {
      super(audioContext, processorName, options);
      if (processorName !== "microphone-capture") return;
      capturePort = this.port;
      capturePort.addEventListener("message", (event) => {
        if (event.isTrusted && probe.isSessionOpen) event.stopImmediatePropagation();
      });
    }
  };

  probe.clockListeners.push((streamSeconds) => {
    const { sampleRate } = probe.audioContext;
    for (; nextFrame + FRAMES_PER_BLOCK <= streamSeconds * sampleRate; nextFrame += FRAMES_PER_BLOCK) {
      const contextSeconds = probe.originSeconds + nextFrame / sampleRate;
      const samples = mockMicrophone.generateBlock(nextFrame, FRAMES_PER_BLOCK);
      capturePort.dispatchEvent(new MessageEvent("message", { data: { contextSeconds, samples } }));
    }
  });
}

/** Makes `getUserMedia` return a silent track, `window.microphoneTrack`, with the label "USB Audio". */
export function installSilentMicrophone() {
  navigator.mediaDevices.getUserMedia = async () => {
    const { stream } = new MediaStreamAudioDestinationNode(window.probe.audioContext);
    window.microphoneTrack = stream.getAudioTracks()[0];
    Object.defineProperty(window.microphoneTrack, "label", { value: "USB Audio" });
    return stream;
  };
}

/** Makes the microphone capture the page's own audio stream through `window.loopbackDelay`, a `DelayNode`. */
export function installAcousticLoopback() {
  AudioContext.prototype.createMediaStreamSource = function () {
    window.loopbackDelay = new DelayNode(this);
    return window.loopbackDelay;
  };
  const connectNode = AudioNode.prototype.connect;
  AudioNode.prototype.connect = function (target, ...indices) {
    if (target instanceof AudioDestinationNode && this instanceof AudioWorkletNode) {
      connectNode.call(this, window.loopbackDelay);
    }
    return connectNode.call(this, target, ...indices);
  };
}
