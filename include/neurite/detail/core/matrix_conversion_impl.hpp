// Definitions for detail/core/matrix_conversion.hpp.
#pragma once

#include "neurite/detail/core/matrix_conversion.hpp"

namespace neurite::inline NEURITE_ABI::detail {

template <Real Scalar, Real T>
void convert_real_rows(const ConversionSource& source, Index first_row, MatrixView<T> destination) {
  convert_rows<Scalar, T>(source, first_row, destination);
}

#ifdef NEURITE_COMPILED
template void convert_real_rows<float, float>(const ConversionSource&, Index, MatrixView<float>);
template void convert_real_rows<float, double>(const ConversionSource&, Index, MatrixView<double>);
template void convert_real_rows<double, float>(const ConversionSource&, Index, MatrixView<float>);
template void convert_real_rows<double, double>(const ConversionSource&, Index, MatrixView<double>);
#endif

}  // namespace neurite::inline NEURITE_ABI::detail
