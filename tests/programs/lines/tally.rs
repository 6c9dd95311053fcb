// Code inlined from the standard library.
use std::hint::black_box;

#[inline(never)]
fn total(values: &[u64]) -> u64 {
    values.iter().map(|value| black_box(value * 3)).sum() /* library call */
}

fn main() {
    let values: Vec<u64> = (0..black_box(100)).collect();
    println!("{}", total(&values));
}
