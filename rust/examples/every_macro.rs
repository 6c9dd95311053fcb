//! Every kind of point, three times each.
use causal::{name, Flow};

fn main() {
    let mut flows = 0;
    for _ in 0..3 {
        causal::scope!("round");
        causal::progress!();
        causal::progress!("item");

        causal::begin!("request");
        causal::wake();
        causal::wait(std::hint::spin_loop);
        causal::end!("request");

        let flow = Flow::begin(name!("flow"));
        flow.suspend();
        flow.step(name!("step"));
        flow.end();
        flows += i32::from(flow != Flow::default());
    }
    println!("{flows} flows");
}
