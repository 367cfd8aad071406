// Runs a network's GLSL passes in WebGL 2, as their manifest describes them.
class Network {
  constructor(manifest, shaders, weights) {
    const gl = (this.gl = document.createElement("canvas").getContext("webgl2"));
    if (!gl?.getExtension("EXT_color_buffer_float")) {
      throw new Error("This browser has no WebGL 2 that can render to floats.");
    }
    this.manifest = manifest;
    this.programs = manifest.passes.map((_, k) => this.link(`#define PASS ${k}\n${shaders}`));
    for (const program of this.programs) {
      if (gl.getProgramParameter(program, gl.LINK_STATUS)) continue;
      throw new Error(`This browser refused a shader: ${gl.getProgramInfoLog(program)}`);
    }
    const { width, height } = manifest.weights;
    this.weights = this.texture(gl.TEXTURE_2D);
    gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA32F, width, height, 0, gl.RGBA, gl.FLOAT, weights);
  }

  link(fragmentShader) {
    const gl = this.gl;
    const triangle =
      "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
    const program = gl.createProgram();
    for (const [stage, source] of [[gl.VERTEX_SHADER, triangle], [gl.FRAGMENT_SHADER, fragmentShader]]) {
      const shader = gl.createShader(stage);
      gl.shaderSource(shader, `#version 300 es\n${source}`);
      gl.compileShader(shader);
      gl.attachShader(program, shader);
    }
    gl.linkProgram(program);
    return program;
  }

  texture(target) {
    const gl = this.gl;
    const texture = gl.createTexture();
    gl.bindTexture(target, texture);
    gl.texParameteri(target, gl.TEXTURE_MIN_FILTER, gl.NEAREST);
    gl.texParameteri(target, gl.TEXTURE_MAG_FILTER, gl.NEAREST);
    return { target, texture };
  }

  allocate({ width, height, layers }, source, format) {
    const gl = this.gl;
    const side = ({ factor, scale, offset, extra }, length) =>
      factor * Math.round(scale * length + offset) + extra;
    const size = { width: side(width, source.width), height: side(height, source.height), layers };
    if (Math.min(size.width, size.height) < 1) throw new Error("The picture is too small.");
    const plane = { ...this.texture(gl.TEXTURE_2D_ARRAY), ...size };
    gl.texStorage3D(gl.TEXTURE_2D_ARRAY, 1, format, size.width, size.height, layers);
    return plane;
  }

  draw(program, { reads, writes, targets }, planes) {
    const gl = this.gl;
    const uniform = (name) => gl.getUniformLocation(program, name);
    gl.useProgram(program);
    gl.uniform2i(uniform("source_size"), planes[0].width, planes[0].height);
    [this.weights, ...reads.map((plane) => planes[plane])].forEach(({ target, texture }, unit) => {
      gl.activeTexture(gl.TEXTURE0 + unit);
      gl.bindTexture(target, texture);
      gl.uniform1i(uniform(unit === 0 ? "weights" : `plane${unit - 1}`), unit);
    });
    const { texture, width, height, layers } = planes[writes];
    for (let first = 0; first < layers; first += targets) {
      const attachments = Array.from({ length: Math.min(targets, layers - first) },
                                     (_, i) => gl.COLOR_ATTACHMENT0 + i);
      gl.deleteFramebuffer(gl.getParameter(gl.FRAMEBUFFER_BINDING));
      gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
      attachments.forEach((at, i) => gl.framebufferTextureLayer(gl.FRAMEBUFFER, at, texture, 0, first + i));
      gl.drawBuffers(attachments);
      gl.uniform1i(uniform("draw_sheet"), first);
      // A draw that takes seconds makes the system reset the graphics card.
      const rows = Math.ceil(2 ** 18 / width);
      for (let top = 0; top < height; top += rows) {
        gl.viewport(0, top, width, Math.min(rows, height - top));
        gl.drawArrays(gl.TRIANGLES, 0, 3);
        gl.flush();
      }
    }
  }

  // From one ImageData to another.
  run(source) {
    const gl = this.gl;
    const { passes } = this.manifest;
    const planes = [{ ...this.texture(gl.TEXTURE_2D), width: source.width, height: source.height }];
    try {
      gl.texImage2D(gl.TEXTURE_2D, 0, gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, source);
      passes.forEach((pass, k) => {
        const format = k + 1 === passes.length ? gl.RGBA8 : gl.RGBA32F;
        planes[pass.writes] = this.allocate(this.manifest.planes[pass.writes], source, format);
        this.draw(this.programs[k], pass, planes);
        for (const plane of pass.reads) {
          const isNeeded = passes.slice(k + 1).some(({ reads }) => reads.includes(plane));
          if (!isNeeded) gl.deleteTexture(planes[plane].texture);
        }
      });
      const result = new ImageData(planes.at(-1).width, planes.at(-1).height);
      gl.readPixels(0, 0, result.width, result.height, gl.RGBA, gl.UNSIGNED_BYTE, result.data);
      if (gl.getError() !== gl.NO_ERROR || gl.isContextLost()) {
        throw new Error("The picture is too large for this graphics card.");
      }
      for (let alpha = 3; alpha < result.data.length; alpha += 4) result.data[alpha] = 255;
      return result;
    } finally {
      for (const { texture } of planes) gl.deleteTexture(texture);
    }
  }
}
