//! The link to libcausal.so. Public only so that the macros can reach it.

use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::Relaxed};

/// A C string that lives for ever, as the profiler expects of names.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Name(*const u8);

// SAFETY: it points to a constant.
unsafe impl Send for Name {}
unsafe impl Sync for Name {}

impl Name {
    pub const fn new(text: &'static str) -> Name {
        let bytes = text.as_bytes();
        assert!(bytes[bytes.len() - 1] == 0);
        Name(bytes.as_ptr())
    }
}

/// `struct causal_hooks` of causal.h.
#[repr(C)]
pub(crate) struct Hooks {
    size: u64,
    visit: extern "C" fn(&AtomicU32, Name),
    begin: extern "C" fn(&AtomicU32, Name),
    end: extern "C" fn(&AtomicU32, Name),
    pub wait_begin: extern "C" fn(),
    pub wait_end: extern "C" fn(),
    pub wake: extern "C" fn(),
    pub flow_begin: extern "C" fn(Name) -> u64,
    pub flow_step: extern "C" fn(u64, Name),
    pub flow_suspend: extern "C" fn(u64),
    pub flow_end: extern "C" fn(u64),
}

static HOOKS: AtomicPtr<Hooks> = AtomicPtr::new(ptr::null_mut());

/// Looking for the profiler at load time leaves each point with one load and one branch.
#[cfg(target_os = "linux")]
#[used]
#[link_section = ".init_array"]
static CONNECT: extern "C" fn() = {
    extern "C" {
        fn dlsym(handle: *mut std::ffi::c_void, symbol: Name) -> *mut Hooks;
        fn dlerror() -> *const u8;
    }
    extern "C" fn connect() {
        // SAFETY: a null handle is RTLD_DEFAULT, and the name ends in a zero byte.
        let hooks = unsafe { dlsym(ptr::null_mut(), Name::new("causal_hooks_v1\0")) };
        if hooks.is_null() {
            // SAFETY: this only clears the failure, which the program should not see.
            unsafe { dlerror() };
        }
        HOOKS.store(hooks, Relaxed);
    }
    connect
};

#[inline]
pub(crate) fn with_hooks<T: Default>(call: impl FnOnce(&Hooks) -> T) -> T {
    // SAFETY: the pointer is null, or to a constant in a library that is never unloaded.
    unsafe { HOOKS.load(Relaxed).as_ref() }.map_or_else(T::default, call)
}

/// One use of a macro. The profiler remembers in `point` which point the name means.
pub struct Site {
    point: AtomicU32,
    name: Name,
}

impl Site {
    pub const fn new(name: Name) -> Site {
        let point = AtomicU32::new(0);
        Site { point, name }
    }

    #[inline]
    pub fn visit(&self) {
        with_hooks(|hooks| (hooks.visit)(&self.point, self.name))
    }

    #[inline]
    pub fn begin(&self) {
        with_hooks(|hooks| (hooks.begin)(&self.point, self.name))
    }

    #[inline]
    pub fn end(&self) {
        with_hooks(|hooks| (hooks.end)(&self.point, self.name))
    }
}

pub struct OnDrop<F: FnMut()>(pub F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)()
    }
}
