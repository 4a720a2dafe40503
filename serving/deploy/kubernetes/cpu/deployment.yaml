# The claim `clozeflow-output` holds a run's output folder, which was /output to the pipeline.
# If it had another path, or a gs:// one, put that in the arguments: models.config holds it too.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: clozeflow
spec:
  replicas: 2
  selector:
    matchLabels: {app: clozeflow}
  template:
    metadata:
      labels: {app: clozeflow}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8501"
        prometheus.io/path: /monitoring/prometheus/metrics
    spec:
      automountServiceAccountToken: false
      containers:
        - name: serving
          # Models of clozeflow 0.1.0 need 2.19.1: see docs/deploying.md.
          image: tensorflow/serving:2.20.0
          command: [tensorflow_model_server]
          args:
            - --port=8500
            - --rest_api_port=8501
            - --model_config_file=/output/serving/models.config
            - --grpc_max_threads=1024
            - --rest_api_num_threads=128
            - --enable_batching=true
            - --batching_parameters_file=/output/serving/batching.config
            - --monitoring_config_file=/output/serving/monitoring.config
            - --model_config_file_poll_wait_seconds=30
          ports:
            - {name: grpc, containerPort: 8500}
            - {name: rest, containerPort: 8501}
          # The ports open once every model is loaded and warm. No probe names a model, since
          # models.config lists whichever were trained.
          startupProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 5
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /monitoring/prometheus/metrics, port: rest}
            timeoutSeconds: 5
          livenessProbe:
            tcpSocket: {port: grpc}
            periodSeconds: 20
          lifecycle:
            preStop:
              # Keeps answering until the Service has stopped sending requests here.
              exec: {command: [sleep, "10"]}
          resources:
            requests: {cpu: "1", memory: 2Gi}
            limits: {memory: 8Gi}  # Two versions are in memory during a swap.
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
            runAsNonRoot: true
            runAsUser: 65534
          volumeMounts:
            # The rest of the folder holds your text, and the server has no use for it.
            - {name: output, mountPath: /output/serving, subPath: serving, readOnly: true}
      volumes:
        - name: output
          persistentVolumeClaim: {claimName: clozeflow-output, readOnly: true}
