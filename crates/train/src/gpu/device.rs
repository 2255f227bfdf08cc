//! Opening a device, and turning its failures into errors.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, Location, catch_unwind, set_hook, take_hook};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, Once, PoisonError};

use burn::tensor::{Device, Tensor};
use kboo_run::DeviceName;
use kboo_util::{Error, Result};

use crate::kernels::is_processor;

/// The libraries between kboo and a driver. They report a failure by a panic, often on a thread of their own.
const LIBRARIES: [&str; 5] = ["burn-", "cubecl-", "cubek-", "wgpu-", "cudarc-"];
/// Their messages hold one of these if something does not fit the card.
const LACK_OF_ROOM: [&str; 5] = ["out of memory", "outofmemory", "too big", "toobig", "can't allocate"];
const LONGEST_CAUSE: usize = 300;

/// The first such panic that no error has told yet. Later ones mostly say only that a thread is gone.
static FIRST_PANIC: Mutex<Option<String>> = Mutex::new(None);

/// The device, after a first sum on it; or what to do to get one.
pub(crate) fn open_device(device: DeviceName) -> Result<Device> {
    let name = device.name();
    let make: Option<fn() -> Device> = match device {
        DeviceName::Cpu => return Ok(Device::flex()),
        #[cfg(feature = "wgpu")]
        DeviceName::Wgpu => Some(|| Device::wgpu(burn::tensor::DeviceKind::DefaultDevice)),
        #[cfg(feature = "cuda")]
        DeviceName::Cuda => Some(|| Device::cuda(0)),
        _ => None,
    };
    let Some(make) = make else {
        return Err(Error::Input(format!(
            "`run.device = \"{name}\"`: this build has no {name}. Build it with `cargo build --profile full \
                 --features {name}`, or for Python with `MATURIN_PEP517_ARGS=\"--profile full --features {name}\" pip install .`"
        )));
    };
    let tried = caught(|| {
        Some(make()).filter(|device| Tensor::<1>::ones([2], device).sum().into_scalar::<f32>() == 2.0)
    });
    tried.ok().flatten().ok_or_else(|| {
        let needs = match device {
            DeviceName::Cuda => "an NVIDIA GPU, its driver and the CUDA toolkit; `nvidia-smi` should list the GPU",
            _ => "a driver for Vulkan, Metal or DirectX 12; on Debian, install `mesa-vulkan-drivers` or the GPU maker's",
        };
        Error::Input(format!("`run.device = \"{name}\"`: no such device answers. It needs {needs}"))
    })
}

/// What a device calls itself.
pub(crate) struct Adapter {
    pub name: String,
    /// Whether it is no graphics card, but a program that imitates one on the processor.
    pub is_software: bool,
}

#[cfg(any(feature = "wgpu", feature = "cuda"))]
pub(crate) fn adapter(device: &Device) -> Option<Adapter> {
    device
        .identity()
        .map(|identity| Adapter { is_software: identity.physical.is_none(), name: identity.name })
}

#[cfg(not(any(feature = "wgpu", feature = "cuda")))]
pub(crate) fn adapter(_: &Device) -> Option<Adapter> {
    None
}

/// A warning if the device only imitates a graphics card.
pub(crate) fn software_warning(name: DeviceName) -> Option<String> {
    let adapter = adapter(&open_device(name).ok()?).filter(|adapter| adapter.is_software)?;
    Some(format!(
        "`run.device = \"{}\"` has found no graphics card, only the software adapter `{}`. That is far slower than `cpu`.",
        name.name(),
        adapter.name
    ))
}

/// Does `work` on a device. A GPU's failure becomes an error, after which its tensors must not be used.
pub(crate) fn guarded<T>(device: &Device, work: impl FnOnce() -> T) -> Result<T> {
    if is_processor(device) { Ok(work()) } else { caught(work).map_err(|cause| failure(&cause)) }
}

/// The innermost cause in a library's message, on one line.
fn shortened(message: &str) -> String {
    let words = message.split_whitespace().collect::<Vec<_>>().join(" ");
    let cause = words.rsplit("Caused by: ").next().unwrap_or_default();
    cause.split(" No backtrace").next().unwrap_or_default().chars().take(LONGEST_CAUSE).collect()
}

fn failure(message: &str) -> Error {
    let lacks_room = LACK_OF_ROOM.iter().any(|words| message.to_lowercase().contains(words));
    let cause = shortened(message);
    Error::Failed(if lacks_room {
        format!(
            "the work does not fit the GPU: lower `learner.batch` or `selfplay.in_flight`, or take a smaller network. \
             Its driver says: {cause}"
        )
    } else {
        format!("the GPU has failed; `run.device = \"cpu\"` goes on without it. The cause: {cause}")
    })
}

/// What `work` gives, or the message of the panic that ended it.
fn caught<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOKED: Once = Once::new();
    static WARNED: Once = Once::new();
    /// The calls that are under way. At other times a panic is told as usual.
    static WATCHING: AtomicUsize = AtomicUsize::new(0);
    // Some panics of the libraries are placed at their caller, so on its own thread all count.
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    let first = || FIRST_PANIC.lock().unwrap_or_else(PoisonError::into_inner);
    HOOKED.call_once(|| {
        let usual = take_hook();
        set_hook(Box::new(move |panic| {
            let is_theirs = |place: &Location| LIBRARIES.iter().any(|name| place.file().contains(name));
            if IS_INSIDE.get() || WATCHING.load(SeqCst) > 0 && panic.location().is_some_and(is_theirs) {
                first().get_or_insert_with(|| panic.payload_as_str().unwrap_or_default().to_owned());
            } else {
                usual(panic);
            }
        }));
    });
    WATCHING.fetch_add(1, SeqCst);
    let was_inside = IS_INSIDE.replace(true);
    let result = catch_unwind(AssertUnwindSafe(work));
    IS_INSIDE.set(was_inside);
    WATCHING.fetch_sub(1, SeqCst);
    // A queued task can fail by itself. That may be a program which tuning tries and rejects, or the first sign of
    // a failure that a later call will meet, so its message is kept.
    if let (Ok(_), Some(cause)) = (&result, &*first()) {
        WARNED.call_once(|| eprintln!("warning: a task on the GPU has failed: {}", shortened(cause)));
    }
    result.map_err(|payload| {
        let own = payload.downcast_ref::<String>().map(String::as_str).or(payload.downcast_ref().copied());
        first().take().unwrap_or_else(|| own.unwrap_or("unknown").to_owned())
    })
}
