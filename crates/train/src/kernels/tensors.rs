//! Moving numbers into and out of burn's tensors.

use burn::backend::Flex;
use burn::backend::tensor::FloatTensor;
use burn::tensor::{Device, Tensor, TensorData};

/// A matrix of this many rows, filled row by row.
pub(crate) fn matrix(numbers: Vec<f32>, rows: usize, device: &Device) -> Tensor<2> {
    let shape = [rows, numbers.len() / rows];
    Tensor::from_data(TensorData::new(numbers, shape), device)
}

/// A tensor's numbers, row by row.
pub(crate) fn floats<const D: usize>(tensor: Tensor<D>) -> Vec<f32> {
    tensor.into_data().convert::<f32>().try_into_vec().expect("the numbers were converted to f32")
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
