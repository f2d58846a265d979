use rainband_engine::testing::tuples;
use rainband_operators::{Split, words};

use crate::start;

#[test]
fn words_equal_a_plain_model() {
    const SPACES: [char; 6] = [' ', '\t', '\n', '\x0b', '\x0c', '\r'];
    const LETTERS: [char; 10] =
        ['a', '\0', '\x08', '\x0e', '\x1f', '!', '\u{85}', '\u{a0}', '雨', '🌧'];
    for seed in 0..20_000 {
        let mut random = fastrand::Rng::with_seed(seed);
        // Some texts are nearly all white space, and some have words that span several blocks.
        let (len, spaces) = (random.usize(..270), random.f64().powi(3));
        let mut pick = |_| match random.f64() < spaces {
            true => random.choice(SPACES),
            false => random.choice(LETTERS),
        };
        let text: String = (0..len).filter_map(&mut pick).collect();
        let model: Vec<_> = text.split(SPACES).filter(|word| !word.is_empty()).collect();
        assert_eq!(words(&text).collect::<Vec<_>>(), model, "seed {seed}");
    }
}

#[test]
fn splits_the_first_field_at_white_space() {
    let mut kit = start(Split::new(), &[]);
    kit.feed("ab", [[" rain\ton\x0brain ", "no"], ["", "no"]]);
    assert_eq!(kit.emitted("bolt"), tuples([["rain"], ["on"], ["rain"]]));
    assert_eq!(kit.acked("ab").len(), 2);
}

#[test]
fn splits_a_named_field_at_a_separator() {
    let mut kit = start(Split::new().field("b").separator("::"), &[]);
    kit.feed("ab", [["no", "a b::::c:d::"]]);
    kit.feed("ba", [["e", "no"]]);
    assert_eq!(kit.emitted("bolt"), tuples([["a b"], ["c:d"], ["e"]]));
}

#[test]
fn fails_a_tuple_whose_field_is_not_text() {
    let mut kit = start(Split::new(), &[]);
    kit.feed("ab", [[1, 2]]);
    assert_eq!(kit.failed("ab").len(), 1);
}
