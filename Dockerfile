# The `foga` command. This file has not been run; see docs/runbook.md.
FROM node:24 AS build
WORKDIR /source
COPY . .
# The build asks git which files belong to the package.
RUN git init --quiet && git add --all && npm ci && npm pack --pack-destination /tmp

FROM node:24-slim
RUN --mount=from=build,source=/tmp,target=/packed npm install --global /packed/foga-*.tgz && npm cache clean --force \
  && install --directory --owner node /work
USER node
WORKDIR /work
ENV HOME=/work
ENTRYPOINT ["foga"]
CMD ["--help"]
