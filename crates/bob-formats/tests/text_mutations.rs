//! Tests that no mutation of an ABC, kern, iReal Pro or RomanText file causes a panic.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

const SEED_FILES: [&str; 5] = [
    "%%abc-charset utf-8\nX:1\nT:\\'e{\\\"o}&amp;\\u00e9\\c{c}\nU:w=!coda!\nP:AB\nQ:1/4=90\n\
     K:G m=d t=-2 sound=c_B\nP:A\n\"G(Em)\"A2 \"H7/Fis\\nD\"wB|1\"^b\\\"o\"^/c:|2[K:D]d|]\nBy Ed\n",
    "**kern\t**mxhm\t**recip\n*>[A,B,A,C]\t*\t*\n*>A\t*\t*\n[2g\tB- minor/F\t2\n.\tC none\t.\n\
     *>B\t*\t*\n4g]\t.\t4\n*>C\t*\t*\n2g_\t.\t2\n4g]\t.\t4\n*-\t*-\t*-\n",
    "**jazz\n2.E-:min7/G-(A7)\n=\n4r\n*-\n**harte\t**kern\nBb:min7(*5,9)/b3\t4c\n*-\t*-\n",
    "irealb://A=B==Waltz=D-=3=1r34LbKcu7{T34C*b5 x*<*12D.C. 3x>|x (A7)|W/E r}=Pop-Rock=90=3",
    "Time Signature: 3/4\nm0 b3 a: V9||\nm 1 i[add4] b2.5 NC C: V/V\nm2-3 = m0-1\n",
];
const INSERTED_CHARACTERS: &str = "\"\\/|:[](){}<>*=-#^_,;.&! \t\n019AHbgmrx♭é";

proptest! {
    #![proptest_config(ProptestConfig { cases: 20_000, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn mutated_file_is_read_or_rejected(
        seed_file in select(&SEED_FILES[..]),
        edits in prop::collection::vec((any::<Index>(), 0..3_usize, any::<Index>()), 1..5),
    ) {
        let alphabet: Vec<char> = INSERTED_CHARACTERS.chars().collect();
        let mut characters: Vec<char> = seed_file.chars().collect();
        for (position, removed_count, inserted) in edits {
            let start = position.index(characters.len() - removed_count);
            characters.splice(start..start + removed_count, [*inserted.get(&alphabet)]);
        }
        let pieces = bob_formats::read_pieces(String::from_iter(characters).as_bytes());
        for mut music in pieces.into_iter().flatten().flat_map(|piece| piece.music) {
            music.unfold_repeats().ok();
        }
    }
}
