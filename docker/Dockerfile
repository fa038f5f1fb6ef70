# Two images, from the repository's root: --target model-server, and --target neo4j.
ARG NEO4J_VERSION=5.26

FROM maven:3.10-eclipse-temurin-25 AS maven

FROM python:3.14-slim-trixie AS build
COPY --from=maven /opt/java/openjdk /opt/java/openjdk
COPY --from=maven /usr/share/maven /usr/share/maven
ENV JAVA_HOME=/opt/java/openjdk PATH=/opt/java/openjdk/bin:/usr/share/maven/bin:$PATH
COPY . /source
RUN pip wheel --no-deps --wheel-dir /wheel /source

FROM python:3.14-slim-trixie AS model-server
RUN --mount=from=build,source=/wheel,target=/wheel pip install --no-cache-dir /wheel/*.whl
# The number of Neo4j's user, so that both can read the token and no one else can.
RUN useradd --uid 7474 --create-home nosograph \
    && install --directory --owner nosograph --mode 700 /var/lib/nosograph /var/lib/nosograph-link
COPY docker/serve.sh docker/health.py /opt/nosograph/
ENV NOSOGRAPH_HOME=/var/lib/nosograph HF_HOME=/var/lib/nosograph/huggingface LINK=/var/lib/nosograph-link
USER 7474
EXPOSE 7690
HEALTHCHECK --start-period=10m --interval=10s CMD ["python", "/opt/nosograph/health.py"]
CMD ["sh", "/opt/nosograph/serve.sh", "0.0.0.0"]

FROM neo4j:${NEO4J_VERSION} AS neo4j
COPY --from=build /source/procedures/target/nosograph.jar /var/lib/neo4j/plugins/
ENV NEO4J_dbms_usage__report_enabled=false \
    NEO4J_client_allow__telemetry=false \
    NEO4J_internal_datacollector_max__recent__query__count=0
USER 7474:7474
HEALTHCHECK --start-period=2m --interval=10s CMD ["bash", "-c", "</dev/tcp/127.0.0.1/7687"]
