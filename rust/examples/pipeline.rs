//! In Rust: only the slowest stage of a pipeline matters.
//!
//!     cargo build --release --example pipeline
//!     causal run --- target/release/examples/pipeline
use std::sync::mpsc::sync_channel;
use std::thread;

const ITEMS: u64 = 2000;

fn decode(item: u64) -> u64 {
    (0..1_500_000).fold(item, |x, i| (x ^ (x >> 7)).wrapping_add(i)) // matters
}

fn encode(item: u64) -> u64 {
    (0..600_000).fold(item, |x, i| (x ^ (x >> 9)).wrapping_add(i))
}

fn main() {
    let (sender, receiver) = sync_channel(8);
    thread::spawn(move || (0..ITEMS).try_for_each(|item| sender.send(decode(item))));
    let mut checksum = 0;
    for item in receiver {
        checksum ^= encode(item);
        causal::progress!("item");
    }
    println!("checksum {checksum:x}");
}
