//! A QEMU plugin that counts how often each instruction runs. `cargo xtask bench --profile` builds it.
//!
//! Its arguments are `on=ADDRESS,off=ADDRESS`, in decimal; it counts only from the first address to the second. At
//! exit it prints `count ADDRESS TIMES` for each instruction of each block that ran.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, OnceLock};

/// Code that QEMU runs from start to end.
struct Block {
    addresses: Vec<u64>,
    switches_to: Option<bool>,
    runs: AtomicU64,
}

static BLOCKS: Mutex<Vec<&Block>> = Mutex::new(Vec::new());
static SWITCHES: OnceLock<Vec<(u64, bool)>> = OnceLock::new();
static COUNTING: AtomicBool = AtomicBool::new(false);

type Handle = *const c_void;

unsafe extern "C" {
    fn qemu_plugin_register_vcpu_tb_trans_cb(plugin: u64, callback: unsafe extern "C" fn(u64, Handle));
    #[expect(improper_ctypes, reason = "QEMU only hands the block back")]
    fn qemu_plugin_register_vcpu_tb_exec_cb(
        block: Handle,
        callback: extern "C" fn(c_uint, &Block),
        flags: c_int,
        data: &'static Block,
    );
    fn qemu_plugin_register_atexit_cb(plugin: u64, callback: extern "C" fn(u64, Handle), data: Handle);
    fn qemu_plugin_tb_n_insns(block: Handle) -> usize;
    fn qemu_plugin_tb_get_insn(block: Handle, index: usize) -> Handle;
    fn qemu_plugin_insn_vaddr(instruction: Handle) -> u64;
}

/// QEMU 9 dropped version 1 of the interface. The functions above are the same in both.
#[unsafe(export_name = "qemu_plugin_version")]
static VERSION: c_int = if option_env!("QEMU_BEFORE_9").is_some() { 1 } else { 2 };

#[unsafe(no_mangle)]
unsafe extern "C" fn qemu_plugin_install(plugin: u64, _: Handle, count: c_int, words: *const *const c_char) -> c_int {
    let switch = |index: usize| {
        // SAFETY: QEMU passes `count` C strings.
        let (name, address) = unsafe { CStr::from_ptr(*words.add(index)) }.to_str().ok()?.split_once('=')?;
        Some((address.parse().ok()?, name == "on"))
    };
    let Some(switches) = (0..count as usize).map(switch).collect() else { return 1 };
    SWITCHES.get_or_init(|| switches);
    // SAFETY: `plugin` is the id that QEMU gave, and the callbacks have the types that it calls.
    unsafe {
        qemu_plugin_register_vcpu_tb_trans_cb(plugin, translated);
        qemu_plugin_register_atexit_cb(plugin, exiting, std::ptr::null());
    }
    0
}

unsafe extern "C" fn translated(_: u64, handle: Handle) {
    // SAFETY: QEMU keeps `handle` and its instructions alive during this call.
    let addresses: Vec<u64> = unsafe {
        let address = |index| qemu_plugin_insn_vaddr(qemu_plugin_tb_get_insn(handle, index));
        (0..qemu_plugin_tb_n_insns(handle)).map(address).collect()
    };
    let switch = SWITCHES.wait().iter().find(|(address, _)| addresses.first() == Some(address));
    let block = Box::leak(Box::new(Block { switches_to: switch.map(|&(_, on)| on), addresses, runs: 0.into() }));
    BLOCKS.lock().expect("no holder panics").push(block);
    // SAFETY: As above, and `block` is never freed.
    unsafe { qemu_plugin_register_vcpu_tb_exec_cb(handle, running, 0, block) };
}

extern "C" fn running(_: c_uint, block: &Block) {
    if let Some(on) = block.switches_to {
        COUNTING.store(on, Relaxed);
    }
    // There is one processor, so the slow locked addition is not needed.
    block.runs.store(block.runs.load(Relaxed) + u64::from(COUNTING.load(Relaxed)), Relaxed);
}

extern "C" fn exiting(_: u64, _: Handle) {
    let blocks = BLOCKS.lock().expect("no holder panics");
    let counts =
        blocks.iter().flat_map(|block| block.addresses.iter().map(|address| (address, block.runs.load(Relaxed))));
    let lines = counts.filter(|&(_, runs)| runs > 0).map(|(address, runs)| format!("count {address} {runs}\n"));
    print!("{}", lines.collect::<String>());
}
