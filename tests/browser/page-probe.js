// Instrumentation that runs in the page before its own scripts. Each function is serialised, so it cannot
// refer to anything outside its body.

/**
 * Installs `window.probe`, which makes a jam or playback advance under the test's control.
 *
 * The server renders audio only 0.2 s past the last `clock` message, and the page's stream time stops when
 * that audio runs out. The probe forwards new `clock` messages only during `runUntil`, and repeats the last
 * one otherwise. The music is therefore paused between two waits, however slowly the test runs.
 */
export function installProbe() {
  const probe = {
    audioContext: undefined,
    /** The context time that corresponds to stream time 0. */
    originSeconds: NaN,
    /** The last `clock` message that was forwarded to the server. */
    clock: undefined,
    /** The server's `position` messages. */
    positions: [],
    /** The `error` or `notice` field of each server message that has one. */
    diagnostics: [],
    /** The server's audio, as chunks of interleaved stereo samples. */
    audioChunks: [],
    /** Whether a jam or playback is running. */
    isSessionOpen: false,
    /** Each is called with the stream time of a new `clock` message, before that message is forwarded. */
    clockListeners: [],
    runUntil,
    convertBeatToStreamTime,
    convertTimestampToStreamTime,
    dispatchAtStreamTime,
    joinAudioChunks,
  };
  window.probe = probe;

  /** The condition and the `resolve` function of the current `runUntil` call. */
  let pendingWait;

  /** Lets the clock run until `condition` holds. It is evaluated on each clock tick and DOM mutation. */
  function runUntil(condition) {
    return new Promise((resolve) => {
      pendingWait = { condition, resolve };
      checkPendingWait();
    });
  }

  function checkPendingWait() {
    if (!pendingWait?.condition()) return;
    pendingWait.resolve();
    pendingWait = undefined;
  }

  /** Returns the stream time of `beat`, or `Infinity` if the server has not yet sent its bar. */
  function convertBeatToStreamTime(beat) {
    const position = probe.positions.find(({ beats }) => beats[0] <= beat && beat < beats[1]);
    if (!position) return Infinity;
    const [startBeat, endBeat] = position.beats;
    return position.time + ((position.endTime - position.time) * (beat - startBeat)) / (endBeat - startBeat);
  }

  /** Returns the stream time that is audible at `timestamp`, which is on the `performance.now()` clock. */
  function convertTimestampToStreamTime(timestamp) {
    const { contextTime, performanceTime } = probe.audioContext.getOutputTimestamp();
    return contextTime + (timestamp - performanceTime) / 1000 - probe.originSeconds;
  }

  /** Calls `dispatch` with the event timestamp at which `streamSeconds` is audible. */
  function dispatchAtStreamTime(streamSeconds, dispatch) {
    // The page must convert the timestamp back with the same clock offset, even if this thread is preempted.
    const outputTimestamp = probe.audioContext.getOutputTimestamp();
    probe.audioContext.getOutputTimestamp = () => outputTimestamp;
    const { contextTime, performanceTime } = outputTimestamp;
    dispatch(performanceTime + 1000 * (streamSeconds + probe.originSeconds - contextTime));
    delete probe.audioContext.getOutputTimestamp;
  }

  /** Returns all of the server's audio as one array of interleaved stereo samples. */
  function joinAudioChunks() {
    const samples = new Int16Array(probe.audioChunks.reduce((length, chunk) => length + chunk.length, 0));
    let offset = 0;
    for (const chunk of probe.audioChunks) {
      samples.set(chunk, offset);
      offset += chunk.length;
    }
    return samples;
  }

  function beginSession(socket) {
    probe.clock = { type: "clock", rendered: 0, heard: 0 };
    probe.positions = [];
    probe.diagnostics = [];
    probe.audioChunks = [];
    probe.isSessionOpen = true;
    socket.addEventListener("close", () => {
      probe.isSessionOpen = false;
    });
  }

  function recordServerMessage(data) {
    if (data instanceof ArrayBuffer) {
      // The page transfers `data` to its worklet, so it must be copied.
      probe.audioChunks.push(new Int16Array(data.slice()));
      return;
    }
    const message = JSON.parse(data);
    if (message.type === "position") probe.positions.push(message);
    if (message.type === "error") probe.diagnostics.push(message.error);
    if (message.type === "notice") probe.diagnostics.push(message.notice);
  }

  /** Returns the `clock` message to send in place of `message`. */
  function gateClockMessage(message) {
    checkPendingWait();
    if (pendingWait) {
      for (const listener of probe.clockListeners) listener(message.rendered);
      probe.clock = message;
    }
    return probe.clock;
  }

  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener("message", ({ data }) => recordServerMessage(data));
    }

    send(data) {
      const message = typeof data === "string" ? JSON.parse(data) : undefined;
      if (message?.type === "startJam" || message?.type === "startPlayback") beginSession(this);
      super.send(message?.type === "clock" ? JSON.stringify(gateClockMessage(message)) : data);
    }
  };

  window.AudioContext = class extends AudioContext {
    constructor(options) {
      super(options);
      probe.audioContext ??= this;
    }
  };

  window.AudioWorkletNode = class extends AudioWorkletNode {
    constructor(audioContext, processorName, options) {
      super(audioContext, processorName, options);
      if (processorName !== "audio-stream") return;
      this.port.addEventListener("message", ({ data }) => {
        probe.originSeconds = data.originSeconds;
      });
    }
  };

  new MutationObserver(checkPendingWait).observe(document, {
    childList: true,
    attributes: true,
    subtree: true,
  });
}

/**
 * Installs `window.recordings`, which holds the right channel of what the page sends to the loudspeakers:
 * `stream` from the latest audio stream, and `sampler` from the player's keys. Each is an array of
 * `Float32Array` chunks.
 */
export function installOutputRecorder() {
  /**
   * The largest queue that `MediaStreamTrackProcessor` allows. With it, a busy main thread loses no audio.
   */
  const MAX_QUEUED_CHUNKS = 65_535;
  const connectNode = AudioNode.prototype.connect;
  /** Prevents the recording nodes from being garbage-collected. */
  const recorderNodes = [];
  window.recordings = { stream: [], sampler: [] };

  async function recordNode(sourceNode, chunks) {
    const recorderNode = new MediaStreamAudioDestinationNode(sourceNode.context);
    recorderNodes.push(recorderNode);
    connectNode.call(sourceNode, recorderNode);
    const track = recorderNode.stream.getAudioTracks()[0];
    const processor = new MediaStreamTrackProcessor({ track, maxBufferSize: MAX_QUEUED_CHUNKS });
    for await (const audioData of processor.readable) {
      const chunk = new Float32Array(audioData.numberOfFrames);
      audioData.copyTo(chunk, { planeIndex: audioData.numberOfChannels - 1 });
      audioData.close();
      chunks.push(chunk);
    }
  }

  AudioNode.prototype.connect = function (target, ...indices) {
    if (target instanceof AudioDestinationNode && this instanceof AudioWorkletNode) {
      window.recordings.stream = [];
      void recordNode(this, window.recordings.stream);
    } else if (target instanceof AudioDestinationNode && this instanceof WaveShaperNode) {
      void recordNode(this, window.recordings.sampler);
    }
    return connectNode.call(this, target, ...indices);
  };
}
