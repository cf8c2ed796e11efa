//! Tests of melody generation, pattern discovery, harmonisation and counterpoint.

mod common;

use bob_music::{Beats, Meter, Pitch, PitchSet, create_rng};
use bob_viewpoints::*;
use common::*;

const PATTERN_SAMPLER: Sampler = Sampler::Pattern { max_patterns: 8 };

const SAMPLERS: [Sampler; 5] = [
    Sampler::Walk,
    Sampler::Viterbi { piece_count: 1, beam_width: 8 },
    Sampler::Gibbs,
    Sampler::Metropolis,
    PATTERN_SAMPLER,
];

/// Builds the options for `sampler` and `objective`, with defaults for everything else.
fn build_options(sampler: Sampler, objective: Option<SamplingObjective>) -> GenerationOptions {
    GenerationOptions {
        sampler,
        objective,
        has_chords: false,
        max_copy_length: None,
        step_count: None,
        chain_start: ChainStart::Piece,
        uses_full_model: false,
    }
}

/// Trains a composer on `corpus`, and generates melodies for `template` with a fixed seed.
fn generate_melodies(
    config: &ModelConfig,
    corpus: &[Melody],
    options: GenerationOptions,
    template: &MelodyTemplate,
) -> Vec<Composition> {
    Composer::new(config, TrainingInput::new(&to_references(corpus)), options)
        .compose_melodies(template, &mut create_rng(1, 0))
}

/// Returns the number of notes in the longest passage that `a` and `b` share, in any transposition.
fn measure_longest_match(a: &Melody, b: &Melody) -> usize {
    let [intervals_a, intervals_b] = [a, b].map(|melody| -> Vec<_> {
        extract_pitches(melody).array_windows().map(|[from, to]| to.wrapping_sub(*from)).collect()
    });
    let mut max_interval_count = 0;
    for start_a in 0..intervals_a.len() {
        for start_b in 0..intervals_b.len() {
            let pairs = intervals_a[start_a..].iter().zip(&intervals_b[start_b..]);
            max_interval_count = max_interval_count.max(pairs.take_while(|(a, b)| a == b).count());
        }
    }
    max_interval_count + 1
}

/// Returns the onset and the duration of each note of `melody`.
fn extract_rhythm(melody: &Melody) -> Vec<(Beats, Beats)> {
    melody.notes.iter().map(|note| (note.onset, note.duration)).collect()
}

#[test]
fn every_sampler_preserves_rhythm_range_and_pins() {
    let corpus = generate_corpus(20, 32, 2);
    let source = &corpus[0];
    let mut template = MelodyTemplate::from_piece(source);
    template.set_range(65..=79);
    template.pin_source_pitch(0);
    template.pin_note(9, PitchSet::from_range(61..=61));
    template.pin_note(31, PitchSet::from_pitch_class(67));
    for config in list_preset_configs() {
        for sampler in SAMPLERS {
            let options = build_options(sampler, None);
            let generated = &generate_melodies(&config, &corpus[1..], options, &template)[0].melody;
            assert_eq!(extract_rhythm(generated), extract_rhythm(source), "{sampler:?}");
            let pitches = extract_pitches(generated);
            assert_eq!(pitches[0], source.notes[0].pitch, "{sampler:?}");
            assert_eq!(pitches[9], 61, "{sampler:?}");
            assert_eq!(pitches[31] % 12, 7, "{sampler:?}");
            for pitch in pitches[1..9].iter().chain(&pitches[10..]) {
                assert!((65..=79).contains(pitch), "{sampler:?}: pitch {pitch} is out of range");
            }
        }
    }
}

#[test]
fn every_sampler_respects_copy_limit_with_single_tune_corpus() {
    let corpus = vec![generate_corpus(1, 40, 3).remove(0); 6];
    let template = MelodyTemplate::from_piece(&corpus[0]);
    for sampler in SAMPLERS {
        let measure_copy_length = |max_copy_length| {
            let options = GenerationOptions {
                max_copy_length,
                ..build_options(sampler, Some(SamplingObjective::MaxProbability))
            };
            let generated = generate_melodies(&ModelConfig::default(), &corpus, options, &template);
            measure_longest_match(&generated[0].melody, &corpus[0])
        };
        assert!(measure_copy_length(None) <= 8, "{sampler:?}");
        // The pattern sampler has its own penalty on similarity to the source.
        assert!(
            measure_copy_length(Some(usize::MAX)) > 8 || sampler == PATTERN_SAMPLER,
            "{sampler:?}"
        );
    }
}

#[test]
fn every_sampler_approximates_target_surprise() {
    let corpus = generate_corpus(30, 64, 2);
    let template = MelodyTemplate::from_piece(&corpus[0]);
    for sampler in SAMPLERS {
        for target_bits in [2.1, 2.6] {
            let options = build_options(sampler, Some(SamplingObjective::Surprise(target_bits)));
            let generated =
                generate_melodies(&ModelConfig::default(), &corpus[1..], options, &template);
            let actual_bits = generated[0].mean_surprise_bits;
            assert!(
                (actual_bits - target_bits).abs() < 0.2,
                "{sampler:?}: expected about {target_bits} bits, got {actual_bits}"
            );
        }
    }
}

#[test]
fn viterbi_matches_exhaustive_search_for_bounded_models() {
    const ALLOWED_PITCHES: [Pitch; 3] = [62, 64, 65];
    let corpus = generate_corpus(20, 30, 2);
    let mut template = MelodyTemplate::from_piece(&build_melody(&[62; 6]));
    for note_index in 0..6 {
        template.pin_note(note_index, PitchSet::from_iter(ALLOWED_PITCHES));
    }
    // The six base-3 digits of `number` select the six pitches.
    let decode_melody = |number: usize| {
        build_melody(&[1, 3, 9, 27, 81, 243].map(|power| ALLOWED_PITCHES[number / power % 3]))
    };
    let classical =
        with_viewpoints(ModelConfig::idyom_preset(), "cpitch,cpint:dur,cpintfip,thr-cpint-fib");
    for config in [ModelConfig::default().to_local(), classical.to_local()] {
        let style = train_style(&config, &corpus);
        let mut all_surprises: Vec<_> = (0..729)
            .map(|number| {
                style.predict_melody(&decode_melody(number), PredictionOptions::default())
            })
            .map(|prediction| prediction.compute_mean_surprise())
            .collect();
        all_surprises.sort_by(f64::total_cmp);
        let sampler = Sampler::Viterbi { piece_count: 10, beam_width: 1 };
        let options = build_options(sampler, Some(SamplingObjective::MaxProbability));
        let compositions = generate_melodies(&config, &corpus, options, &template);
        assert_eq!(compositions.len(), 10);
        for (composition, expected_bits) in compositions.iter().zip(all_surprises) {
            assert!(!composition.is_beam_result);
            assert!((composition.mean_surprise_bits - expected_bits).abs() < 1e-5);
        }
    }
}

#[test]
fn generated_rhythm_fills_bars_and_ends_on_tonic() {
    let corpus = generate_corpus(30, 40, 2);
    for bar_count in [1, 5, 16] {
        let template_options =
            TemplateOptions { bar_count, key: "Eb".parse().ok(), ..TemplateOptions::default() };
        let mut rng = create_rng(1, 0);
        let template =
            MelodyTemplate::from_options(&to_references(&corpus), &template_options, &mut rng)
                .unwrap();
        let options = build_options(Sampler::Walk, None);
        let generated = generate_melodies(&ModelConfig::default(), &corpus, options, &template);
        let notes = generated[0].melody.extract_voice(TOP_VOICE);
        assert!(notes.array_windows().all(|[note, next]| note.end() <= next.onset));
        let last_note = notes.last().unwrap();
        assert_eq!(last_note.end(), Beats::new(4 * bar_count as i64, 1));
        assert_eq!(last_note.pitch % 12, 3);
    }
}

#[test]
fn template_rejects_meter_absent_from_corpus() {
    let corpus = generate_corpus(30, 40, 2);
    let options =
        TemplateOptions { bar_count: 4, meter: Meter::new(3, 4), ..TemplateOptions::default() };
    let error =
        MelodyTemplate::from_options(&to_references(&corpus), &options, &mut create_rng(1, 0))
            .unwrap_err();
    assert_eq!(error.to_string(), "the style has no melody in the meter 3/4: expected one of 4/4");
}

/// Builds a melody of a 16-note theme, an 8-note episode and a variant of the theme. `vary_pitch`
/// maps the index and pitch of a theme note to its pitch in the variant.
fn build_theme_with_variant(vary_pitch: impl Fn(usize, Pitch) -> Pitch) -> Melody {
    let theme = [60, 67, 64, 72, 71, 62, 69, 65, 74, 64, 60, 69, 67, 76, 65, 62];
    let eighth_counts = [3, 1, 2, 2, 1, 3, 4, 1, 1, 1, 5, 3, 1, 1, 2, 1];
    let episode = [77, 76, 74, 72, 74, 71, 69, 67].map(|pitch| (pitch, 2));
    let variant = theme.iter().enumerate().map(|(index, &pitch)| vary_pitch(index, pitch));
    let notes =
        theme.into_iter().zip(eighth_counts).chain(episode).chain(variant.zip(eighth_counts));
    build_piece(vec![build_voice(notes)], MelodyEncoding::default())
}

/// Builds, for each match level, a melody whose variant matches its theme at exactly that level.
fn build_level_examples() -> [(MatchLevel, Melody); 5] {
    let raise_scale_step = |pitch: Pitch| pitch + if matches!(pitch % 12, 4 | 11) { 1 } else { 2 };
    [
        (MatchLevel::Exact, build_theme_with_variant(|_, pitch| pitch)),
        (MatchLevel::Transposed, build_theme_with_variant(|_, pitch| pitch + 1)),
        (MatchLevel::Diatonic, build_theme_with_variant(|_, pitch| raise_scale_step(pitch))),
        (MatchLevel::Contour, build_theme_with_variant(|_, pitch| 2 * pitch - 66)),
        (MatchLevel::Rhythm, build_theme_with_variant(|index, _| 60 + 2 * (index % 3) as Pitch)),
    ]
}

/// Trains the null model of the default configuration on `corpus`.
fn train_null_model(corpus: &[Melody]) -> NullModel {
    NullModel::from_style(&ModelConfig::default(), TrainingInput::new(&to_references(corpus)))
}

#[test]
fn pattern_discovery_identifies_match_level_with_few_false_positives() {
    let corpus = generate_corpus(40, 40, 4);
    let null_model = train_null_model(&corpus[10..]);
    for (level, melody) in build_level_examples() {
        let pattern = &Pattern::find_significant(&melody, &null_model, 8)[0];
        assert_eq!(pattern.level, level);
        assert_eq!(pattern.note_count, 16, "{level:?}");
        assert_eq!(pattern.starts, [0, 24], "{level:?}");
    }
    let false_positive_count = corpus[..10]
        .iter()
        .filter(|melody| !Pattern::find_significant(melody, &null_model, 8).is_empty())
        .count();
    assert!(false_positive_count <= 2, "{false_positive_count} random melodies have a pattern");
}

#[test]
fn pattern_discovery_nests_motif_in_repeated_section() {
    let motif = [60, 69, 62, 72, 65, 76, 67, 61];
    let section = [&motif[..], &[64, 65, 67, 74], &motif, &[71, 77, 60, 64]].concat();
    let melody = build_melody(&[&section[..], &[62, 62, 74, 72], &section].concat());
    let null_model = train_null_model(&generate_corpus(30, 40, 2));
    let patterns = Pattern::find_significant(&melody, &null_model, 8);
    let find_pattern =
        |note_count| patterns.iter().find(|pattern| pattern.note_count == note_count).unwrap();
    assert_eq!(find_pattern(motif.len()).starts, [0, 12, 28, 40]);
    assert!(find_pattern(motif.len()).is_within(find_pattern(section.len())));
}

#[test]
fn pattern_sampler_changes_most_notes_and_preserves_match_level() {
    let corpus = generate_corpus(40, 40, 4);
    for (level, source) in build_level_examples() {
        let options = build_options(PATTERN_SAMPLER, None);
        let template = MelodyTemplate::from_piece(&source);
        let generated = generate_melodies(&ModelConfig::default(), &corpus, options, &template);
        let source_pitches = extract_pitches(&source);
        let pitches = extract_pitches(&generated[0].melody);
        let encode_occurrence = |start: usize| -> Vec<_> {
            pitches[start..start + 16]
                .array_windows()
                .map(|&[previous, pitch]| level.encode_pitch(previous, pitch, source.notes[0].key))
                .collect()
        };
        assert_eq!(encode_occurrence(0), encode_occurrence(24), "{level:?}");
        let changed_count = source_pitches.iter().zip(&pitches).filter(|(a, b)| a != b).count();
        assert!(2 * changed_count >= source_pitches.len(), "{level:?}");
    }
}

/// Builds four bars that arpeggiate the chords at `chord_indices`, where 0, 1 and 2 are C, F and G7.
/// The melody is transposed up by `transposition` semitones into `key`, but the symbols are not.
fn build_lead_sheet(chord_indices: [usize; 4], transposition: Pitch, key: &str) -> Melody {
    const SYMBOLS: [&str; 3] = ["C", "F", "G7"];
    const ARPEGGIOS: [[Pitch; 4]; 3] = [[60, 64, 67, 64], [65, 69, 72, 69], [67, 71, 74, 77]];
    let mut chart = build_chart(Beats::new(16, 1));
    for bar in &mut chart.bars {
        bar.key = key.parse().ok();
    }
    for (bar_index, chord_index) in (0..).zip(chord_indices) {
        chart.push_chord_change(Beats::new(4 * bar_index, 1), SYMBOLS[chord_index].parse().ok());
    }
    let pitches = chord_indices.into_iter().flat_map(|chord_index| ARPEGGIOS[chord_index]);
    let voice = build_voice(pitches.map(|pitch| (pitch + transposition, 2)));
    Melody::new(String::new(), chart, vec![voice], MelodyEncoding::default())
}

#[test]
fn harmoniser_generalises_across_keys() {
    let corpus = [[0, 1, 2, 0], [0, 2, 1, 0], [1, 0, 2, 0]]
        .map(|chord_indices| build_lead_sheet(chord_indices, 0, "C"));
    let harmoniser = Harmoniser::from_corpus(&to_references(&corpus)).unwrap();
    let melody = build_lead_sheet([0, 1, 2, 0], 3, "Eb");
    let search = ViterbiSearch {
        objective: SamplingObjective::MaxProbability,
        path_count: 1,
        max_states: 9,
    };
    let result = search.find_paths(&mut harmoniser.build_hmm(&melody).compute_posterior());
    let chart = harmoniser.build_chart(&melody, &result.paths[0].choices);
    let changes: Vec<_> = chart
        .chords
        .iter()
        .map(|change| format!("{}@{}", change.chord.as_ref().unwrap(), change.onset))
        .collect();
    assert_eq!(changes, ["Eb@0", "Ab@4", "Bb7@8", "Eb@12"]);
    assert!(Harmoniser::from_corpus(&[&melody.without_chords()]).is_none());
}

#[test]
fn counterpoint_avoids_parallels_when_trained_on_parallel_octaves() {
    let melodies = generate_corpus(20, 10, 2);
    let duets: Vec<_> = melodies
        .iter()
        .map(|melody| build_parallel_duet(melody, 12, MelodyEncoding::default()))
        .collect();
    let model = CounterpointModel::from_corpus(&to_references(&duets)).unwrap();
    for melody in &melodies {
        let cantus = [&[62], &extract_pitches(melody)[..], &[65, 64, 62]].concat();
        for side in [CounterpointSide::Above, CounterpointSide::Below] {
            for exercise in model.generate_exercises(&build_melody(&cantus), side, 3) {
                let intervals: Vec<_> = exercise
                    .line
                    .iter()
                    .zip(&cantus)
                    .map(|(note, &cantus_pitch)| note.pitch.abs_diff(cantus_pitch) % 12)
                    .collect();
                assert!(intervals.iter().all(|interval| [0, 3, 4, 7, 8, 9].contains(interval)));
                assert!(intervals.windows(2).all(|pair| pair != [0, 0] && pair != [7, 7]));
                let cadence: Vec<_> =
                    exercise.line[12..].iter().map(|note| note.pitch % 12).collect();
                assert_eq!(cadence, [1, 2]);
            }
        }
    }
    let short_cantus = build_melody(&[62, 65, 64, 62]);
    assert_eq!(model.generate_exercises(&short_cantus, CounterpointSide::Above, 2).len(), 2);
    assert!(CounterpointModel::from_corpus(&to_references(&melodies)).is_none());
}
