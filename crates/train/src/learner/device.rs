//! Where the learner computes.

use std::panic::catch_unwind;

use burn::tensor::{Device, Tensor};
use kboo_run::DeviceName;
use kboo_util::{Error, Result};

/// A warning if the device is no graphics card, but a program that imitates one on the processor.
pub(crate) fn software_warning(name: DeviceName) -> Option<String> {
    let adapter = software_adapter(&open_device(name).ok()?)?;
    Some(format!(
        "`run.device = \"{}\"` has found no graphics card, only the software adapter `{adapter}`. That is far slower than `cpu`.",
        name.name()
    ))
}

#[cfg(any(feature = "wgpu", feature = "cuda"))]
fn software_adapter(device: &Device) -> Option<String> {
    device.identity().filter(|identity| identity.physical.is_none()).map(|identity| identity.name)
}

#[cfg(not(any(feature = "wgpu", feature = "cuda")))]
fn software_adapter(_: &Device) -> Option<String> {
    None
}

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
    // burn panics, on this thread or on one of its own, where it finds no driver.
    let hook = std::panic::take_hook();
    std::panic::set_hook(Box::new(|_| ()));
    let tried = catch_unwind(|| {
        let device = make();
        (Tensor::<1>::ones([2], &device).sum().into_scalar::<f32>() == 2.0).then_some(device)
    });
    std::panic::set_hook(hook);
    tried.ok().flatten().ok_or_else(|| {
            let needs = match device {
                DeviceName::Cuda => "an NVIDIA GPU, its driver and the CUDA toolkit; `nvidia-smi` should list the GPU",
                _ => "a driver for Vulkan, Metal or DirectX 12; on Debian, install `mesa-vulkan-drivers` or the GPU maker's",
            };
            Error::Input(format!("`run.device = \"{name}\"`: no such device answers. It needs {needs}"))
        })
}
