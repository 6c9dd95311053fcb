//! Progress points for causal, the causal profiler. Without the profiler they do nothing.
//!
//! Build with `debug = true` in `[profile.release]`, then `causal run --- target/release/app`.
//!
//! ```
//! for _ in 0..3 {
//!     causal::begin!("request");
//!     // Serve it.
//!     causal::end!("request");
//!     causal::progress!("served");
//! }
//! ```

#[doc(hidden)]
pub mod hooks;

use hooks::{with_hooks, Name};

/// A unit of work is done. The name is a string literal; by default, the file and line.
#[macro_export]
macro_rules! progress {
    () => {
        $crate::progress!(concat!(file!(), ":", line!()))
    };
    ($name:expr) => {
        $crate::at_site!(visit, $name)
    };
}

/// A request begins. Its [`end!`] may be in another thread or process.
#[macro_export]
macro_rules! begin {
    ($name:expr) => {
        $crate::at_site!(begin, $name)
    };
}

/// A request ends.
#[macro_export]
macro_rules! end {
    ($name:expr) => {
        $crate::at_site!(end, $name)
    };
}

/// A request begins here, and ends with the enclosing block.
#[macro_export]
macro_rules! scope {
    ($name:expr) => {
        $crate::begin!($name);
        let _request = $crate::hooks::OnDrop(|| $crate::end!($name));
    };
}

/// The name of a [`Flow`], or of one of its steps, from a string literal.
#[macro_export]
macro_rules! name {
    ($name:expr) => {
        $crate::hooks::Name::new(concat!($name, "\0"))
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! at_site {
    ($hook:ident, $name:expr) => {{
        static SITE: $crate::hooks::Site = $crate::hooks::Site::new($crate::name!($name));
        SITE.$hook()
    }};
}

/// Runs a hand-made wait, such as a spin loop.
pub fn wait<T>(until_ready: impl FnOnce() -> T) -> T {
    with_hooks(|hooks| (hooks.wait_begin)());
    let _wait = hooks::OnDrop(|| with_hooks(|hooks| (hooks.wait_end)()));
    until_ready()
}

/// Call this just before the store that ends another thread's [`wait`].
pub fn wake() {
    with_hooks(|hooks| (hooks.wake)())
}

/// Follows one request through queues, threads and processes. Copy it freely.
///
/// ```
/// let flow = causal::Flow::begin(causal::name!("request"));
/// flow.suspend();
/// flow.step(causal::name!("reply"));
/// flow.end();
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Flow(pub u64);

impl Flow {
    /// A new flow, running in this thread.
    pub fn begin(name: Name) -> Flow {
        with_hooks(|hooks| Flow((hooks.flow_begin)(name)))
    }

    /// A continuation of the flow starts running here.
    pub fn step(self, name: Name) {
        with_hooks(|hooks| (hooks.flow_step)(self.0, name))
    }

    /// The flow is queued, or waits.
    pub fn suspend(self) {
        with_hooks(|hooks| (hooks.flow_suspend)(self.0))
    }

    /// The request is complete.
    pub fn end(self) {
        with_hooks(|hooks| (hooks.flow_end)(self.0))
    }
}
