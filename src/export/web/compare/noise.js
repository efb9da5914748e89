// This folder is src/model/compare for two stretches of one run, file by file and name by name. The reasons are there.
// tests/viewers/test_comparison.py holds the two to the same findings.
/* exported HALF_A_SAMPLE, OLD, NEW, Amount, Noise, chanceOfScore */
"use strict";

const [OLD, NEW] = [0, 1];
const HALF_A_SAMPLE = 0.5;
const FRACTION_TERMS = 60;

// What some samples weigh on each side, and the variance of that from sampling.
class Amount {
  constructor() {
    this.mean = [0.0, 0.0];
    this.variance = [0.0, 0.0];
  }

  add({ mean, variance }, factor = 1) {
    this.mean[OLD] += factor * mean[OLD];
    this.mean[NEW] += factor * mean[NEW];
    this.variance[OLD] += factor * variance[OLD];
    this.variance[NEW] += factor * variance[NEW];
    return this;
  }

  without(part) {
    return new Amount().add(this).add(part, -1);
  }

  get change() {
    return this.mean[NEW] - this.mean[OLD];
  }

  get both() {
    return this.mean[OLD] + this.mean[NEW];
  }

  get lighter() {
    return Math.min(...this.mean);
  }
}

class Noise {
  // grain is what one typical sample adds to each side.
  constructor(grain) {
    this.grain = grain;
  }

  unit({ mean, variance }, side) {
    const grain = this.grain[side];
    return mean[side] > grain * HALF_A_SAMPLE ? Math.max(grain, variance[side] / mean[side]) : grain;
  }

  count(amount, side) {
    return Math.max(amount.mean[side], 0) / this.unit(amount, side);
  }

  growth({ mean }) {
    const least = HALF_A_SAMPLE * Math.max(...this.grain);
    return Math.log(Math.max(mean[NEW], least) / Math.max(mean[OLD], least));
  }

  growthNoise(amount) {
    return Math.sqrt(1 / (this.count(amount, OLD) + HALF_A_SAMPLE) + 1 / (this.count(amount, NEW) + HALF_A_SAMPLE));
  }

  // By how many standard deviations the sides differ.
  score(amount) {
    const deviance = (count, mean) => count > 0 ? 2 * count * Math.log(count / mean) : 0;
    const counted = this.count(amount, OLD);
    const both = counted + this.count(amount, NEW);
    const expected = both * this.unit(amount, NEW) / (this.unit(amount, OLD) + this.unit(amount, NEW));
    const old = counted - Math.sign(counted - expected) * HALF_A_SAMPLE;

    return Math.abs(counted - expected) <= HALF_A_SAMPLE ? 0 :
      Math.sqrt(Math.max(deviance(old, expected) + deviance(both - old, both - expected), 0));
  }
}

// Both tails of the normal distribution, by Laplace's continued fraction. It is exact enough from a score of 1 on.
function chanceOfScore(score) {
  let denominator = score;
  for (let term = FRACTION_TERMS; term > 0; term--) {
    denominator = score + term / denominator;
  }
  return score < 1 ? 1 : Math.sqrt(2 / Math.PI) * Math.exp(-score * score / 2) / denominator;
}
