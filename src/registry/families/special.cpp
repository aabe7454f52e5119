// The names of special.hpp.

#include "numcore/special.hpp"

#include "registry/family.hpp"

namespace numcore::registry {
namespace {

Tensors fresnel_as_list(const Tensor& x) {
  const auto [s, c] = special::fresnel(x);
  return {s, c};
}

}  // namespace

void add_special(Family family) {
  family.add("special.erf(x)", special::erf);
  family.add("special.erfc(x)", special::erfc);
  family.add("special.erfinv(x)", special::erfinv);
  family.add("special.ndtr(x)", special::ndtr);
  family.add("special.ndtri(p)", special::ndtri);
  family.add("special.gamma(x)", special::gamma);
  family.add("special.gammaln(x)", special::gammaln);
  family.add("special.digamma(x)", special::digamma);
  family.add("special.beta(a, b)", special::beta);
  family.add("special.betainc(a, b, x)", special::betainc);
  family.add("special.betaincinv(a, b, p)", special::betaincinv);
  family.add("special.gammainc(a, x)", special::gammainc);
  family.add("special.gammaincc(a, x)", special::gammaincc);
  family.add("special.gammaincinv(a, p)", special::gammaincinv);
  family.add("special.j0(x)", special::j0);
  family.add("special.j1(x)", special::j1);
  family.add("special.y0(x)", special::y0);
  family.add("special.y1(x)", special::y1);
  family.add("special.i0(x)", special::i0);
  family.add("special.i1(x)", special::i1);
  family.add("special.k0(x)", special::k0);
  family.add("special.k1(x)", special::k1);
  family.add("special.ellipk(m)", special::ellipk);
  family.add("special.ellipe(m)", special::ellipe);
  family.add("special.airy_ai(x)", special::airy_ai);
  family.add("special.airy_bi(x)", special::airy_bi);
  family.add("special.fresnel(x)", fresnel_as_list);
  family.add("special.hyp1f1(a, b, x)", special::hyp1f1);
  family.add("special.hyp2f1(a, b, c, x)", special::hyp2f1);
  family.add("special.eval_legendre(n, x)", special::eval_legendre);
  family.add("special.lpmv(m, n, x)", special::lpmv);
  family.add("special.sph_harm_y(n, m, theta, phi)", special::sph_harm_y);
}

}  // namespace numcore::registry
