//! Moving numbers into and out of burn's tensors.

use std::cell::Cell;

use burn::backend::Flex;
use burn::backend::tensor::FloatTensor;
use burn::tensor::{Device, Tensor, TensorData, Transaction};

thread_local! {
    static READ_BACKS: Cell<u64> = const { Cell::new(0) };
}

/// Whether a device is the processor, and no GPU.
pub(crate) fn is_processor(device: &Device) -> bool {
    device.clone().without_autodiff() == Device::flex()
}

/// A matrix of this many rows, filled row by row.
pub(crate) fn matrix(numbers: Vec<f32>, rows: usize, device: &Device) -> Tensor<2> {
    let shape = [rows, numbers.len() / rows];
    Tensor::from_data(TensorData::new(numbers, shape), device)
}

/// A tensor's numbers, row by row.
pub(crate) fn floats<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    let [numbers] = all_floats([tensor]);
    numbers
}

/// The numbers of several tensors. From a GPU they come in one *read-back*, which waits for all work before it.
pub(crate) fn all_floats<const D: usize, const N: usize>(tensors: [Tensor<D>; N]) -> [Vec<f32>; N] {
    let numbers =
        |data: TensorData| data.convert::<f32>().try_into_vec().expect("the numbers were converted to f32");
    if is_processor(&tensors[0].device()) {
        return tensors.map(|tensor| numbers(tensor.into_data()));
    }
    READ_BACKS.set(READ_BACKS.get() + 1);
    let mut read =
        tensors.into_iter().fold(Transaction::default(), Transaction::register).execute().into_iter();
    std::array::from_fn(|_| numbers(read.next().expect("each tensor is read")))
}

/// The read-backs that this thread has made.
pub(crate) fn read_backs() -> u64 {
    READ_BACKS.get()
}

/// A tensor on the processor as its backend holds it, with its numbers row by row.
pub(crate) fn primitive<const D: usize>(tensor: Tensor<D>) -> FloatTensor<Flex> {
    tensor.try_into_primitive::<Flex>().expect("the tensor is on the processor").to_contiguous()
}

/// The numbers of a tensor that lie row by row, without a copy.
pub(crate) fn in_place(tensor: &FloatTensor<Flex>) -> &[f32] {
    tensor.as_slice().expect("they are f32, and lie row by row")
}

/// A tensor as the processor's backend holds it, filled row by row.
pub(crate) fn from_numbers<const D: usize>(numbers: Vec<f32>, shape: [usize; D]) -> FloatTensor<Flex> {
    FloatTensor::<Flex>::from_data(TensorData::new(numbers, shape))
}
