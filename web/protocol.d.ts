// Generated from crates/bob-session/src/protocol. Do not edit. To regenerate, run
// BOB_UPDATE_PROTOCOL=1 cargo test -p bob-session --test protocol

/**
 * An estimate of the listeners' accuracy.
 */
export type AccuracyEstimate = {
/**
 * The proportion of correct answers.
 */
mean: number,
/**
 * The 95% confidence interval of `mean`.
 */
interval: [number, number],
/**
 * The one-sided p-value for the hypothesis that the accuracy exceeds one half.
 */
pValue: number,
/**
 * The test that produced the interval and the p-value.
 */
method: SignificanceTest, };

/**
 * The controls of the jazz engine. Amounts are clamped to the range from -1 to 1.
 */
export type AnswerControls = {
/**
 * From -1, a contrast with the call, to 1, an echo of it.
 */
echo: number,
/**
 * From -1, inside the chords, to 1, outside them.
 */
outside: number,
/**
 * From -1, sparse, to 1, busy.
 */
busy: number,
/**
 * The lowest and highest MIDI pitch of an answer. An invalid range is ignored.
 */
range: [number, number] | null, };

/**
 * The response to a listener's answer.
 */
export type AnswerFeedback = {
/**
 * The correct answer of a practice trial. Null for a scored trial.
 */
correctAnswer: number | null, };

/**
 * The response to any request that failed.
 */
export type ApiFailure = {
/**
 * The code and the text of the error.
 */
error: ErrorInfo, };

/**
 * A request whose response is JSON.
 */
export type ApiRequest = { "type": "getSessionInfo" } | { "type": "listTunes" } | { "type": "getTune",
/**
 * The tune's `id`.
 */
tuneId: string,
/**
 * The options to apply to the tune.
 */
practice: PracticeOptions,
/**
 * How the chart and the rows are engraved.
 */
notation: NotationOptions, } | { "type": "previewChart",
/**
 * A text chart or an iReal Pro link.
 */
text: string, } | { "type": "saveChart",
/**
 * A text chart or an iReal Pro link.
 */
text: string,
/**
 * The tune that was edited. If it is a stored text chart and its title is unchanged, its
 * file is overwritten.
 */
editedTuneId?: string | null, } | { "type": "removeTune",
/**
 * The tune's `id`.
 */
tuneId: string, } | { "type": "listTakes" } | { "type": "engraveTake",
/**
 * A passage of the take.
 */
passage: Passage,
/**
 * How the rows are engraved.
 */
notation: NotationOptions, } | { "type": "saveLick",
/**
 * The bars to save.
 */
passage: Passage,
/**
 * The lick's title, from which its file name is derived.
 */
title: string, } | { "type": "trainPlayer",
/**
 * The bars to train on.
 */
passage: Passage, } | { "type": "deleteTake",
/**
 * A passage of the take.
 */
passage: Passage, } | { "type": "listStudies" } | { "type": "createStudy" } & StudyOptions | { "type": "getStudy",
/**
 * The study's `id`.
 */
studyId: string, } | { "type": "joinStudy",
/**
 * The study's `id`.
 */
studyId: string,
/**
 * The listener's name. Surrounding whitespace is ignored.
 */
listenerName: string, } | { "type": "getClipDurations",
/**
 * The study's `id`.
 */
studyId: string,
/**
 * The index of the trial, including the practice trials.
 */
trialIndex: number, } | { "type": "submitAnswer",
/**
 * The study's `id`.
 */
studyId: string,
/**
 * The listener's name.
 */
listenerName: string,
/**
 * The index of the trial, including the practice trials.
 */
trialIndex: number,
/**
 * 0 for "same" or "first", and 1 for "different" or "second".
 */
answer: number, } | { "type": "exportStudyCsv",
/**
 * The study's `id`.
 */
studyId: string, } | { "type": "deleteStudy",
/**
 * The study's `id`.
 */
studyId: string, };

/**
 * The response to a successful request or upload. Its `type` is the request's.
 */
export type ApiResponse = { "type": "getSessionInfo", "result": SessionInfo } | { "type": "listTunes", "result": Array<TuneSummary> } | { "type": "getTune", "result": TuneDetails } | { "type": "previewChart", "result": ChartPreview } | { "type": "saveChart", "result": ImportedTunes } | { "type": "removeTune", "result": null } | { "type": "listTakes", "result": TakeListing } | { "type": "engraveTake", "result": Array<NotationRow> } | { "type": "saveLick", "result": null } | { "type": "trainPlayer", "result": PlayerSummary } | { "type": "deleteTake", "result": null } | { "type": "listStudies", "result": StudyListing } | { "type": "createStudy", "result": string } | { "type": "getStudy", "result": StudyDetails } | { "type": "joinStudy", "result": number } | { "type": "getClipDurations", "result": Array<number> } | { "type": "submitAnswer", "result": AnswerFeedback } | { "type": "exportStudyCsv", "result": string } | { "type": "deleteStudy", "result": null } | { "type": "importTunes", "result": ImportedTunes } | { "type": "importPlayer", "result": string };

/**
 * The player model's classification of a bar.
 */
export type BarAnalysis = {
/**
 * The names of the bar's pitch-class, interval and direction modes.
 */
modeNames: [string, string, string],
/**
 * The bar's surprise under the model, in bits.
 */
surpriseBits: number, };

/**
 * The horizontal extent of a bar in a row of notation.
 */
export type BarExtent = {
/**
 * The bar's number, counted from 1, or 0 for a pickup.
 */
barNumber: number,
/**
 * The x coordinate of the left edge.
 */
left: number,
/**
 * The x coordinate of the right edge.
 */
right: number,
/**
 * Who has the solo, if anyone does.
 */
turn: TurnKind | null, };

/**
 * The result of parsing the editor's text.
 */
export type ChartPreview = {
/**
 * The first playable tune in the text, at concert pitch.
 */
chart: ChartView,
/**
 * The number of playable tunes in the text.
 */
tuneCount: number,
/**
 * The error of each tune that is not playable.
 */
errors: Array<ErrorInfo>,
/**
 * Each remark on a playable tune, after the title of that tune.
 */
remarks: Array<string>, };

/**
 * One chorus of a chart, transposed for the reader.
 */
export type ChartView = {
/**
 * The tune's title.
 */
title: string,
/**
 * The key, meter and feel, as one line of text.
 */
description: string,
/**
 * Quarter notes per minute.
 */
tempo: number,
/**
 * The number of the meter's pulses in a quarter note, for converting a tapped tempo.
 */
pulsesPerQuarter: number,
/**
 * The chords of each bar.
 */
bars: Array<Array<ChordView>>,
/**
 * The number of each bar in the whole tune, counted from 1.
 */
barNumbers: Array<number>,
/**
 * The written name of each sounding pitch class, starting at C.
 */
noteNames: [string, string, string, string, string, string, string, string, string, string, string, string], };

/**
 * A chord within a bar.
 */
export type ChordView = {
/**
 * The chord symbol, or `N.C.`.
 */
symbol: string,
/**
 * The chord's duration as a fraction of the bar.
 */
barFraction: number, };

/**
 * A text message from the page. The first on a connection must be one of the three `start`
 * messages, and no later one may be.
 */
export type ClientMessage = { "type": "startJam" } & JamOptions | { "type": "startPlayback" } & PlaybackOptions | { "type": "startSoundcheck",
/**
 * The sample rate of the audio in both directions, in Hz.
 */
sampleRate: number, } | { "type": "calibrate" } | { "type": "clock",
/**
 * The seconds of audio that the browser has consumed.
 */
rendered: number,
/**
 * The seconds of audio that have reached the loudspeakers.
 */
heard: number, } | { "type": "key",
/**
 * The time that was audible at the event.
 */
time: number,
/**
 * The MIDI pitch.
 */
pitch: number,
/**
 * The MIDI velocity, or 0 for a release.
 */
velocity: number, } | { "type": "pedal",
/**
 * The time that was audible at the event.
 */
time: number,
/**
 * Whether the pedal is now down.
 */
isDown: boolean, } | { "type": "setControls" } & AnswerControls | { "type": "setMix" } & Mix | { "type": "requestEnding" } | { "type": "stop" };

/**
 * Identifies one audio clip of a study.
 */
export type ClipRequest = {
/**
 * The study's `id`.
 */
studyId: string,
/**
 * The index of the trial, including the practice trials.
 */
trialIndex: number,
/**
 * The index of the clip: the call, if there is one, and then the pair.
 */
clipIndex: number, };

/**
 * An error as the page receives it.
 */
export type ErrorInfo = {
/**
 * The text to display. Its wording may change, so it must not be parsed.
 */
message: string, } & ({ "code": "malformedMessage" } | { "code": "unexpectedMessage" } | { "code": "jamInProgress" } | { "code": "unsupportedSampleRate",
/**
 * The requested rate, in Hz.
 */
sampleRate: number, } | { "code": "invalidPracticeOptions" } | { "code": "notFound",
/**
 * The kind of item.
 */
kind: ItemKind,
/**
 * The name, id or index that was requested.
 */
name: string, } | { "code": "invalidChart",
/**
 * The line of the error, counted from 1, if it is known.
 */
line: number | null,
/**
 * The offending text on that line, if it is known.
 */
token: string | null, } | { "code": "tuneNotRemovable" } | { "code": "invalidBarRange",
/**
 * The requested first bar.
 */
firstBar: number,
/**
 * The requested last bar.
 */
lastBar: number,
/**
 * The number of bars in the take.
 */
barCount: number, } | { "code": "invalidSpeed" } | { "code": "noSolo" } | { "code": "exportFailed" } | { "code": "trainingFailed" } | { "code": "takeNotSaved" } | { "code": "storageFailed" } | { "code": "invalidPlayerFile" } | { "code": "invalidSeed" } | { "code": "secondPlayerRequired" } | { "code": "insufficientMaterial" } | { "code": "invalidListenerName" } | { "code": "listenerFinished" } | { "code": "trialOutOfOrder",
/**
 * The index of the listener's next trial.
 */
expectedIndex: number, } | { "code": "invalidAnswer" } | { "code": "internal" });

/**
 * A file format, named by its extension.
 */
export type ExportFormat = "html" | "svg" | "musicxml" | "mid" | "wav";

/**
 * A request for a passage as a file.
 */
export type ExportRequest = {
/**
 * The bars to export.
 */
passage: Passage,
/**
 * The file format.
 */
format: ExportFormat,
/**
 * The mix of a WAV file.
 */
mix: Mix,
/**
 * The transposition of an HTML or SVG file. The width is ignored.
 */
notation: NotationOptions, };

/**
 * The result of importing a file or a text.
 */
export type ImportedTunes = {
/**
 * The ids of the imported tunes. There is at least one.
 */
tuneIds: Array<string>,
/**
 * Each skipped tune with the reason, and then each remark on an imported tune.
 */
warnings: Array<string>, };

/**
 * A solo instrument.
 */
export type InstrumentInfo = {
/**
 * The identifier that a mix uses.
 */
name: string,
/**
 * The name to display.
 */
title: string,
/**
 * The lowest and highest MIDI pitch.
 */
pitchRange: [number, number], };

/**
 * A kind of item that a request can name.
 */
export type ItemKind = "tune" | "example" | "take" | "study" | "player" | "trial" | "clip";

/**
 * The parameters of a jam.
 */
export type JamOptions = {
/**
 * The sample rate of the audio in both directions, in Hz.
 */
sampleRate: number,
/**
 * The `id` of the tune. Ignored if `exampleIndex` is set.
 */
tuneId: string,
/**
 * How the tune is practised. An example uses only the turn length.
 */
practice: PracticeOptions,
/**
 * The index of an example solo that replaces the musician, over the blues.
 */
exampleIndex: number | null,
/**
 * The round-trip latency in seconds, if notes come from the microphone instead of keys.
 */
microphoneLatency: number | null,
/**
 * The initial controls.
 */
controls: AnswerControls,
/**
 * The initial mix.
 */
mix: Mix,
/**
 * How the live notation is engraved.
 */
notation: NotationOptions, };

/**
 * How far a listener has got.
 */
export type ListenerProgress = {
/**
 * The listener's name.
 */
name: string,
/**
 * The number of trials answered, including the practice trials.
 */
answerCount: number, };

/**
 * BoB's instrument and the level of each role.
 */
export type Mix = {
/**
 * The `name` of a solo instrument. An unknown name leaves the instrument unchanged.
 */
instrument: string,
/**
 * The gains of the player, BoB, bass, piano and drums.
 */
levels: [number, number, number, number, number], };

/**
 * How notation is engraved.
 */
export type NotationOptions = {
/**
 * The reader's instrument: `concert`, `bb`, `tenor`, `eb`, `baritone` or `bass`.
 */
writtenFor: string,
/**
 * The width of a row, in units of which a staff is 40 high.
 */
width: number, };

/**
 * An engraved row of notation. Every x coordinate is a fraction of the row's width.
 */
export type NotationRow = {
/**
 * The SVG markup, in which all text is escaped.
 */
svg: string,
/**
 * Pairs of a beat and its x coordinate, in order of time.
 */
cursorPositions: Array<[number, number]>,
/**
 * The bars of the row.
 */
bars: Array<BarExtent>, };

/**
 * A notice as the page receives it.
 */
export type NoticeInfo = {
/**
 * The text to display. Its wording may change, so it must not be parsed.
 */
message: string, } & ({ "code": "warmUpExtended",
/**
 * The number of bars with two or more notes that training requires.
 */
requiredBars: number, });

/**
 * A range of bars in a take or a lick.
 */
export type Passage = {
/**
 * The collection that holds the file.
 */
collection: TakeCollection,
/**
 * The file's name without its extension.
 */
name: string,
/**
 * The first bar, counted from 1. Defaults to 1.
 */
firstBar?: number | null,
/**
 * The last bar, inclusive. Defaults to the file's last bar.
 */
lastBar?: number | null, };

/**
 * The parameters of a playback.
 */
export type PlaybackOptions = {
/**
 * The sample rate of the audio, in Hz.
 */
sampleRate: number,
/**
 * The initial mix.
 */
mix: Mix,
/**
 * The bars to play.
 */
passage: Passage,
/**
 * The tempo as a multiple of the original, from 0.25 to 2.
 */
speed: number,
/**
 * Whether the passage repeats until it is stopped.
 */
isLooped: boolean, };

/**
 * A summary of a player model.
 */
export type PlayerSummary = {
/**
 * The number of bars that the model was trained on.
 */
barCount: number,
/**
 * The model's pitch-class modes.
 */
scales: Array<ScaleSummary>, };

/**
 * How a tune is practised. Both the command line and the page supply one.
 */
export type PracticeOptions = {
/**
 * Quarter notes per minute. Defaults to the chart's tempo.
 */
tempo: number | null,
/**
 * The name of a feel, such as `bossa`. Defaults to the chart's feel.
 */
feel: string | null,
/**
 * The length of a turn: a number of bars, `chorus` or `free`. Defaults to 4 bars.
 */
turn: string | null,
/**
 * The number of choruses that the musician plays alone before trading starts.
 */
warmUp: number,
/**
 * Whether BoB takes the first turn.
 */
bobFirst: boolean,
/**
 * The first and last bar of the loop, counted from 1. Defaults to the whole chorus.
 */
bars: [number, number] | null,
/**
 * The tempo change per chorus, in quarter notes per minute. 0 disables the ramp.
 */
ramp: number,
/**
 * The tempo at which the ramp stops. Defaults to 300.
 */
rampTo: number | null,
/**
 * The transposition of each chorus relative to the previous one, in semitones.
 */
modulate: number,
/**
 * The number of choruses of trading before the ending. Defaults to no limit.
 */
choruses: number | null, };

/**
 * The results of a subset of the scored trials.
 */
export type ResultRow = {
/**
 * The number of trials in the subset.
 */
trialCount: number,
/**
 * The number of correct answers of each listener who has finished.
 */
scores: Array<number>,
/**
 * The accuracy over those listeners.
 */
estimate: AccuracyEstimate, };

/**
 * A pitch-class mode of a player model.
 */
export type ScaleSummary = {
/**
 * The name of the mode, at concert pitch.
 */
name: string,
/**
 * The mode's mixture weight, from 0 to 1.
 */
weight: number, };

/**
 * A text message to the page. One that has a `time` is sent early, and takes effect when that
 * time is audible.
 */
export type ServerMessage = { "type": "jamStarted",
/**
 * The player model in use, if there is one. An example has its own.
 */
player: PlayerSummary | null, } | { "type": "programs",
/**
 * The General MIDI programs of the player, BoB, bass, piano and drums.
 */
programs: [number, number, number, number, number], } | { "type": "countIn",
/**
 * The time of the click.
 */
time: number,
/**
 * The beat within the bar, counted from 1.
 */
beatNumber: number, } | { "type": "chorus",
/**
 * The time of the first bar.
 */
time: number,
/**
 * The chorus as the musician reads it.
 */
chart: ChartView, } | { "type": "position",
/**
 * The time at which the bar starts.
 */
time: number,
/**
 * The time at which the bar ends.
 */
endTime: number,
/**
 * The beats at which the bar starts and ends.
 */
beats: [number, number], } | { "type": "bar",
/**
 * The time at which the bar starts.
 */
time: number,
/**
 * The index of the bar in the chorus. Null for a pickup.
 */
indexInChorus: number | null,
/**
 * The bar's number in the chart, counted from 1, or 0 for a pickup.
 */
barNumber: number,
/**
 * The number of the chorus, counted from 1.
 */
chorusNumber: number,
/**
 * The turn that contains the bar.
 */
turn: TurnKind,
/**
 * The bars left in the turn, including this one. Null if the turn is open-ended.
 */
remainingBars: number | null,
/**
 * The following turn. Null in the last turn.
 */
nextTurn: TurnKind | null,
/**
 * The turn of each bar of this chorus.
 */
chorusTurns: Array<TurnKind>, } | { "type": "key",
/**
 * The time of the event.
 */
time: number,
/**
 * The index of the role: player, BoB, bass, piano or drums.
 */
role: number,
/**
 * The MIDI pitch.
 */
pitch: number,
/**
 * The MIDI velocity, or 0 for a release.
 */
velocity: number, } | { "type": "notation",
/**
 * The row to replace: 0 or 1.
 */
slot: number,
/**
 * The new content of the row.
 */
row: NotationRow, } | { "type": "barAnalysed",
/**
 * The bar's number in the chart, counted from 1.
 */
barNumber: number,
/**
 * Null if there is no player model yet, or if the bar has too few notes.
 */
analysis: BarAnalysis | null, } | { "type": "pitchDetected",
/**
 * The MIDI pitch that is sounding. Null in silence.
 */
pitch: number | null,
/**
 * The instrument's offset from concert pitch, in cents.
 */
tuningCents: number, } | { "type": "calibrated",
/**
 * The round-trip latency in seconds. Null if the clicks were not detected.
 */
latency: number | null, } | { "type": "playerTrained",
/**
 * The new model.
 */
player: PlayerSummary, } | { "type": "notice",
/**
 * The code and the text of the notice.
 */
notice: NoticeInfo, } | { "type": "error",
/**
 * The code and the text of the error.
 */
error: ErrorInfo, } | { "type": "ending",
/**
 * The time at which the last sound has decayed.
 */
time: number, } | { "type": "stopped",
/**
 * The name of the saved take. Null if the musician did not play, or if saving failed.
 */
takeName: string | null,
/**
 * The take as a MIDI file, if saving failed.
 */
unsavedMidi: Array<number> | null, };

/**
 * The session's configuration and the choices that it offers.
 */
export type SessionInfo = {
/**
 * The `id` of the initial tune.
 */
tuneId: string,
/**
 * Whether the command line named that tune. If not, the page may restore its last one.
 */
isTuneExplicit: boolean,
/**
 * The command line's practice options.
 */
practice: PracticeOptions,
/**
 * The command line's transposition, if it gave one.
 */
writtenFor: string | null,
/**
 * The minimum and maximum tempo, in quarter notes per minute.
 */
tempoRange: [number, number],
/**
 * The stored player model, if there is one.
 */
player: PlayerSummary | null,
/**
 * The name of the player file, without its directory.
 */
playerFileName: string,
/**
 * The titles of the example solos.
 */
exampleTitles: Array<string>,
/**
 * The initial controls. Null for the thesis's engine, which has none.
 */
controls: AnswerControls | null,
/**
 * The initial mix.
 */
mix: Mix,
/**
 * The solo instruments that the sound bank can play.
 */
playableInstruments: Array<InstrumentInfo>,
/**
 * Every solo instrument, for choosing a pitch range.
 */
allInstruments: Array<InstrumentInfo>, };

/**
 * A statistical test of accuracy against chance.
 */
export type SignificanceTest = "student" | "binomial";

/**
 * A study with its results.
 */
export type StudyDetails = {
/**
 * The design and progress.
 */
summary: StudySummary,
/**
 * A row for the trials whose correct answer is 0, one for those where it is 1, and one for
 * all. Empty until a listener has finished.
 */
results: Array<ResultRow>, };

/**
 * An entry in the list of studies.
 */
export type StudyEntry = {
/**
 * The study's identifier.
 */
id: string,
/**
 * Null if the study's file is unreadable.
 */
summary: StudySummary | null, };

/**
 * The question that a study asks its listeners.
 */
export type StudyKind = "mode" | "model" | "soloist";

/**
 * The stored studies, and the players that a new one can use.
 */
export type StudyListing = {
/**
 * The studies, in order of `id`.
 */
studies: Array<StudyEntry>,
/**
 * The available players.
 */
players: Array<StudyPlayer>, };

/**
 * The parameters of a new study.
 */
export type StudyOptions = {
/**
 * The question to ask.
 */
kind: StudyKind,
/**
 * The `id` of the player whose music is used.
 */
playerId: string,
/**
 * The `id` of the second player. Only a `model` study uses it.
 */
otherPlayerId: string | null,
/**
 * The seed as it was typed. If it is blank, the session's seed is used.
 */
seed: string, };

/**
 * A source of music for a study.
 */
export type StudyPlayer = {
/**
 * The player's identifier.
 */
id: string,
/**
 * The name to display.
 */
title: string, };

/**
 * A study's design and progress. Nothing in it depends on the correct answers.
 */
export type StudySummary = {
/**
 * The study's identifier.
 */
id: string,
/**
 * The question that it asks.
 */
kind: StudyKind,
/**
 * The seed in decimal, because a JavaScript number cannot hold every 64-bit integer.
 */
seed: string,
/**
 * A description of the music that it uses.
 */
material: string,
/**
 * Whether that music is the built-in examples, which no soloist played.
 */
isModelWritten: boolean,
/**
 * The number of initial trials that are not scored.
 */
practiceTrialCount: number,
/**
 * The number of trials, including the practice trials.
 */
trialCount: number,
/**
 * Every listener who has joined.
 */
listeners: Array<ListenerProgress>, };

/**
 * A directory of recorded MIDI files.
 */
export type TakeCollection = "takes" | "licks";

/**
 * The contents of both collections.
 */
export type TakeListing = {
/**
 * The takes, newest first.
 */
takes: Array<TakeSummary>,
/**
 * The licks, in order of name.
 */
licks: Array<TakeSummary>, };

/**
 * An entry in a list of takes or licks.
 */
export type TakeSummary = {
/**
 * The collection that holds the file.
 */
collection: TakeCollection,
/**
 * The file's name without its extension.
 */
name: string,
/**
 * The title of the tune or the lick, or a placeholder if the file is unreadable.
 */
title: string,
/**
 * The local start time in ISO 8601 format, if the file's name contains it.
 */
startTime: string | null,
/**
 * The number of bars, or 0 if the file is unreadable.
 */
barCount: number, };

/**
 * A tune as it would be played under some practice options.
 */
export type TuneDetails = {
/**
 * The whole chorus, ignoring the loop and the modulation.
 */
chart: ChartView,
/**
 * The first two rows of notation, with no notes.
 */
rows: [NotationRow, NotationRow],
/**
 * Whether a jam on this tune requires a player model, and so a warm-up if there is none.
 */
requiresPlayerModel: boolean,
/**
 * The tune as a text chart, for the editor.
 */
text: string, };

/**
 * An entry in the list of tunes.
 */
export type TuneSummary = {
/**
 * The identifier, which is stable between runs.
 */
id: string,
/**
 * The tune's title.
 */
title: string,
/**
 * The key, meter and feel, as one line of text.
 */
description: string,
/**
 * The name of the file that holds the tune, if the musician imported it.
 */
fileName: string | null, };

/**
 * Who has the solo in a bar.
 */
export type TurnKind = "warmUp" | "player" | "bob";

/** Maps the `type` of each request to its other fields. */
export type ApiRequestMap = { [Request in ApiRequest as Request["type"]]: Omit<Request, "type"> };

/** Maps the `type` of each request or upload to the `result` of its response. */
export type ApiResponseMap = { [Response in ApiResponse as Response["type"]]: Response["result"] };

/** Maps the `type` of each server message to the message. */
export type ServerMessageMap = { [Message in ServerMessage as Message["type"]]: Message };
