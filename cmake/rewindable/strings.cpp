// The C++ library has std::string's functions ready made, and operators.cpp is slow to find whom they serve.
// A rewindable library that calls them gets these copies instead, which go straight to its heap.
#include <string>

template class std::basic_string<char>;
template std::string std::operator+(const std::string &, const std::string &);
template std::string std::operator+(const char *, const std::string &);
template std::string std::operator+(char, const std::string &);
