//! Counts with the standard library, most of which is inlined.
use std::collections::BTreeMap;

#[inline(always)]
fn scramble(mut value: u32) -> u32 {
    for _ in 0..200 {
        value = value.wrapping_mul(69069) ^ (value >> 7);
    }
    value
}

#[inline(never)]
fn count(rounds: u32) -> usize {
    let mut counts = BTreeMap::new();
    for round in 0..rounds {
        *counts.entry((scramble(round) % 5000).to_string()).or_insert(0) += 1;
    }
    counts.len()
}

fn main() {
    std::process::exit((count(std::env::args().count() as u32 * 200_000) == 0) as i32);
}
